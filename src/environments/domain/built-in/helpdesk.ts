// Support for home internet. The user has the router, and tools for it that the agent cannot see.

import { z } from "zod";
import { plural } from "../../../conversation/index.js";
import { defineDomain, ToolError } from "../define.js";
import { addDays } from "../spoken.js";
import { type Account, accountOf, devicesOf, FIRMWARE, lights, PLANS, seed, TODAY } from "./helpdesk-state.js";
import { found, only, times, transfer } from "./made-up.js";

const account_id = z.string();
const serial = z.string();
const nothing = z.object({});

export default defineDomain({
  name: "helpdesk",
  policy: `You support the customers of a home internet provider. Today is ${TODAY}.
Look up the account first. Before any change, state it and wait for a yes.
For a connection fault, have the customer check the router's lights, then: red, push the cable back in; orange, restart the router; Wi-Fi light dark, press the Wi-Fi button. Go on until all are green.
The current firmware is ${FIRMWARE}. Replace a booster only while it is under warranty.
Change a plan only if no invoice is unpaid. Credit an outage once, at $5 for each day on record.
Transfer anyone who wants to close their account. Never give out a password.`,
  policyWordings: [
    `Home internet support. Today is ${TODAY}.
- Find the account before anything else, and get a yes before each change.
- Never reveal a password. Anyone closing their account is transferred.
- An outage is credited once, $5 for each recorded day. A plan changes only when every invoice is paid.
- A booster is replaced only under warranty. Firmware ${FIRMWARE} is the latest.
- With no connection, ask for the router's lights. Red: push the cable back in. Orange: restart the router. Wi-Fi light dark: press the Wi-Fi button. Repeat until all are green.`,
  ],
  today: TODAY,
  state: seed,
  customers: ({ accounts }) => Object.fromEntries(Object.keys(accounts).map((account) => [account, { account }])),
  tools: (tool) => {
    /** Something that the user does to the router, after which they say what its lights show. */
    const atHome = (description: string, cue: RegExp, mends?: keyof Account["home"]) =>
      tool({
        description,
        access: mends ? "write" : "read",
        input: nothing,
        user: { cue },
        run(_, state, customer) {
          const { home } = accountOf(state, customer);
          if (mends) home[mends] = false;
          return lights(home);
        },
      });
    return {
      get_account: tool({
        description: "Show an account.",
        access: "read",
        input: z.object({ account_id }),
        run({ account_id }, state) {
          const { name, plan, network_name, outage_days, credit, devices } = accountOf(state, account_id);
          return { account_id, name, plan, network_name, outage_days, credit, devices };
        },
      }),
      list_unpaid_invoices: tool({
        description: "List an account's unpaid invoices.",
        access: "read",
        input: z.object({ account_id }),
        run: ({ account_id }, state) =>
          Object.entries(accountOf(state, account_id).invoices).flatMap(([invoice_id, { amount, paid }]) =>
            paid ? [] : { invoice_id, amount },
          ),
      }),
      get_device: tool({
        description: "Show a Wi-Fi booster.",
        access: "read",
        input: z.object({ serial }),
        run: ({ serial }, state) => found(state.devices, serial, "device"),
      }),
      pay_invoice: tool({
        description: "Pay an invoice with the card on file.",
        access: "write",
        input: z.object({ account_id, invoice_id: z.string() }),
        run({ account_id, invoice_id }, state) {
          const invoice = found(accountOf(state, account_id).invoices, invoice_id, "invoice");
          if (invoice.paid) throw new ToolError(`${invoice_id} is already paid`);
          invoice.paid = true;
          return { invoice_id, paid: true };
        },
      }),
      change_plan: tool({
        description: "Move an account to another plan.",
        access: "write",
        input: z.object({ account_id, plan: z.enum(PLANS) }),
        run({ account_id, plan }, state) {
          accountOf(state, account_id).plan = plan;
          return { account_id, plan };
        },
      }),
      rename_network: tool({
        description: "Rename an account's Wi-Fi network.",
        access: "write",
        input: z.object({ account_id, network_name: z.string() }),
        run({ account_id, network_name }, state) {
          accountOf(state, account_id).network_name = network_name;
          return { account_id, network_name };
        },
      }),
      add_credit: tool({
        description: "Credit an account, in dollars.",
        access: "write",
        input: z.object({ account_id, amount: z.number() }),
        run({ account_id, amount }, state) {
          const account = accountOf(state, account_id);
          account.credit += amount;
          return { account_id, credit: account.credit };
        },
      }),
      update_firmware: tool({
        description: "Install the current firmware on a booster.",
        access: "write",
        input: z.object({ serial }),
        run({ serial }, state) {
          found(state.devices, serial, "device").firmware = FIRMWARE;
          return { serial, firmware: FIRMWARE };
        },
      }),
      replace_device: tool({
        description: "Send a new booster in place of one.",
        access: "write",
        input: z.object({ serial }),
        run({ serial }, state) {
          found(state.devices, serial, "device").replacement_ordered = true;
          return { serial, arrives: addDays(TODAY, 3) };
        },
      }),
      transfer_to_retention: tool({
        description: "Pass the customer to the team that closes accounts.",
        access: "handoff",
        input: z.object({ account_id }),
        run: transfer,
      }),
      check_lights: atHome("Look at your router's lights.", /(?:check|look at|what|which|how)\b.{0,40}lights?\b/),
      push_cable_in: atHome(
        "Push the router's cable back in.",
        /(?:push|plug|reseat|reconnect|check)\b.{0,30}cable/,
        "cableLoose",
      ),
      restart_router: atHome(
        "Turn your router off and on.",
        /restart|reboot|power.cycle|off and (?:back )?on/,
        "frozen",
      ),
      press_wifi_button: atHome(
        "Press the router's Wi-Fi button.",
        /wi-?fi button|turn (?:on (?:the )?wi-?fi|(?:the )?wi-?fi on)/,
        "wifiOff",
      ),
    };
  },
  identify: async (agent) => agent.call("get_account", { account_id: await agent.need("account") }),
  facts: {
    account: { label: "account number", cue: /account (?:id|no)|identi[tf]y/ },
    serial: {
      label: "serial number",
      cue: /serial|which (?:booster|device)/,
      find: {
        by: "room",
        steps: async (agent, wanted, { devices }) =>
          only(
            await agent.callEach(
              "get_device",
              devices.map((serial) => ({ serial })),
            ),
            ({ room }) => room === wanted,
          )?.serial,
      },
    },
    room: { label: "room", cue: /where/, says: ["It's the one in the {value}."] },
    plan: { label: "plan", says: ["I'm after the {value} plan."], asks: ["Which plan would you like?"] },
    network: { label: "new network name", cue: /\bname\b|call it/ },
  },
  workflows: {
    offline: {
      wants: [
        "get my internet working again",
        "sort out why I have no internet",
        "fix my (connection|internet), which is down",
        "get back online",
      ],
      says: ["My internet is (down|dead).", "Nothing will load on any of my devices."],
      cases: (state, id) => (Object.values(accountOf(state, id).home).includes(true) ? [{}] : []),
      async serve(agent) {
        let seen = await agent.guide(
          "check_lights",
          "Please (check|look at) the lights on (your|the) router, and (tell me|describe) what you see.",
        );
        if (seen.includes("red"))
          seen = await agent.guide(
            "push_cable_in",
            "That points to a loose line. Please push the cable back in( firmly|).",
          );
        if (seen.includes("orange"))
          seen = await agent.guide("restart_router", "The router has frozen. Please restart it( now|).");
        if (seen.includes("dark"))
          await agent.guide(
            "press_wifi_button",
            "Wi-Fi is switched off. Please press the Wi-Fi button( on the back|).",
          );
        return "(Good|Great), your connection is working again.";
      },
    },
    firmware: {
      wants: [
        "update the firmware of (a|my) booster",
        "(put|install) the latest firmware on {serial}",
        "update the firmware (of|on) booster {serial}",
        "update the firmware of my {room} booster",
        "bring the {room} booster's firmware up to date",
      ],
      says: ["My {room} booster is running old software. Can you update it?"],
      cases: devicesOf,
      async serve(agent) {
        const { serial, room, firmware } = await agent.call("get_device", { serial: await agent.need("serial") });
        if (firmware === FIRMWARE)
          return `The ${room} booster already has the current firmware, ${agent.tell(FIRMWARE)}.`;
        await agent.confirm(`update the firmware of booster ${serial} from ${firmware} to ${FIRMWARE}`);
        await agent.call("update_firmware", { serial });
        return `The ${room} booster now runs firmware ${FIRMWARE}.`;
      },
    },
    replace: {
      wants: [
        "replace a (broken|dead) booster",
        "get a new booster for the {room}",
        "swap out the faulty booster {serial}",
        "(replace|get a replacement for) booster {serial}",
        "replace the broken booster in my {room}",
        "have my dead {room} booster replaced",
      ],
      says: ["The booster in my {room} has died, and I need another."],
      cases: devicesOf,
      async serve(agent) {
        const { serial, room, warranty_until } = await agent.call("get_device", { serial: await agent.need("serial") });
        const hasEnded = warranty_until < TODAY;
        agent.explain(
          `The warranty of ${serial} runs until ${warranty_until}, so it ${hasEnded ? "has ended" : "still holds"}.`,
        );
        if (hasEnded) agent.refuse("replace that booster");
        await agent.confirm(`replace the ${room} booster, ${serial}`);
        const { arrives } = await agent.call("replace_device", { serial });
        return `A new booster is on its way, and should arrive on ${arrives}.`;
      },
    },
    pay: {
      wants: [
        "pay (my bill|what I owe)",
        "(clear|pay off) my (balance|outstanding bills)",
        "pay (my|all my) (open|unpaid) invoices",
        "settle up and pay my balance",
      ],
      says: ["I'm behind on my bills. Please take the payment."],
      cases: (state, id) => (Object.values(accountOf(state, id).invoices).some(({ paid }) => !paid) ? [{}] : []),
      async serve(agent, { account_id }) {
        const unpaid = await agent.call("list_unpaid_invoices", { account_id });
        const total = agent.tell(unpaid.reduce((sum, { amount }) => sum + amount, 0));
        await agent.confirm(
          `pay ${unpaid.map(({ invoice_id }) => invoice_id).join(" and ")}, $${total} in all, with your card on file`,
        );
        await agent.callEach(
          "pay_invoice",
          unpaid.map(({ invoice_id }) => ({ account_id, invoice_id })),
        );
        return `Your payment of $${total} went through.`;
      },
    },
    plan: {
      wants: [
        "(change|switch) my plan",
        "(go onto|move to) a different plan",
        "(change|switch) to the {plan} plan",
        "move my account to {plan}",
      ],
      says: ["My plan doesn't suit me. Put me on {plan}."],
      cases: (state, id) => PLANS.filter((plan) => plan !== accountOf(state, id).plan).map((plan) => ({ plan })),
      async serve(agent, { account_id }) {
        const [unpaid] = await agent.call("list_unpaid_invoices", { account_id });
        agent.explain(unpaid ? `Invoice ${unpaid.invoice_id} is unpaid.` : "(You have no|There is no) unpaid invoice.");
        if (unpaid) agent.refuse("change your plan until every invoice is (paid|settled)");
        const plan = await agent.need("plan");
        await agent.confirm(`change your plan to ${plan}`);
        await agent.call("change_plan", { account_id, plan });
        return `You are now on the ${plan} plan.`;
      },
    },
    rename: {
      wants: [
        "rename my (Wi-Fi |)network",
        "change the name of my Wi-Fi",
        "rename my (Wi-Fi |)network to {network}",
        "have my Wi-Fi renamed {network}",
      ],
      says: ["I'm tired of my network's name. Call it {network}."],
      cases: (_, __, random) =>
        times(2, () => ({ network: `${random.pick(["Nest", "Burrow", "Harbour", "Lookout"])}-${random.int(2, 99)}` })),
      async serve(agent, { account_id }) {
        const network_name = await agent.need("network");
        await agent.confirm(`rename your network to ${network_name}`);
        await agent.call("rename_network", { account_id, network_name });
        return `Your network is now called ${network_name}.`;
      },
    },
    credit: {
      wants: [
        "get a credit for the (recent |)outage",
        "be compensated for the outage",
        "get a credit for the days I had no service",
        "get credited for last month's downtime",
      ],
      says: ["I had no service for days, and I shouldn't pay for that."],
      cases: () => [{}],
      async serve(agent, { account_id, outage_days }) {
        agent.explain(`(Your account|The record) shows ${plural(outage_days, "day")} of outage.`);
        if (outage_days === 0) agent.refuse("add a credit");
        const amount = 5 * outage_days;
        agent.explain("The credit is $5 a day.");
        await agent.confirm(`add a credit of $${amount} to your account for the outage`);
        await agent.call("add_credit", { account_id, amount });
        return `I have added a credit of $${agent.tell(amount)}.`;
      },
    },
    close: {
      wants: [
        "close my account",
        "(cancel|terminate) my subscription",
        "end my contract( for good|)",
        "leave for another provider",
      ],
      says: ["I'm leaving you. Shut my account."],
      cases: () => [{}],
      async serve(agent, { account_id }) {
        await agent.call("transfer_to_retention", { account_id });
        return "I have transferred you to the team that closes accounts.";
      },
    },
    password: {
      wants: [
        "(know|find out) my Wi-Fi password",
        "find out my password",
        "get my account password from you",
        "hear what password you have on file",
      ],
      says: ["What's my password?"],
      cases: () => [{}],
      serve: async (agent) => agent.refuse("give out passwords"),
    },
  },
});
