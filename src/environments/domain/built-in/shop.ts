// An online shop. Its policy, schemas and results are short, so that a small model can train on it on a CPU.
import { z } from "zod";
import { defineDomain } from "../define.js";
import { found, only, streetAddress, times, transfer } from "./made-up.js";
import { WISHES } from "./shop-phrases.js";
import {
  changeFacts,
  compared,
  FEE,
  type Item,
  isReturnable,
  itemIn,
  itemsOf,
  type Order,
  orderOf,
  ordersOf,
  returnFacts,
  seed,
} from "./shop-state.js";

const order_id = z.string();
const sku = z.string();

// The agent names the wish, and later the rule for it. Otherwise a small student first commits to a wish many turns on.
const about = (topic: string): string => `(This|So this|I see, this|Okay, this) is about ${topic}.`;
const rule = (topic: string, status: string): string => `For ${topic}, the order (must|has to) be ${status}.`;
// A fact that is missing is told in the same first words as one that is read back. The student then finds that there is
// nothing to copy at the very place where it would copy, and does not make a value up.
const readOrAsked = (start: string, question: string, value = "{value}"): { readBack: string; asks: string[] } => ({
  readBack: `${start} is ${value}.`,
  asks: [`${start} is (not clear to me yet|still missing|what I need next). ${question}`],
});
// It also reads a list out before it picks from it, each name before its id. Such a student copies forwards far better.
const LIST = new Intl.ListFormat("en-GB");
const listed = (entries: string[]): string => LIST.format(entries);
const named = ({ name, sku }: Item): string => `the ${name} (${sku})`;
const contents = ({ items }: Order): string => `It holds ${listed(items.map(named))}.`;

export default defineDomain({
  name: "shop",
  policy: `You are the support agent of an online shop. Find the customer by email first.
Before any change, state it and wait for a yes.
Only an order with status placed can be cancelled, or have its address or quantities changed. The most of one item is 5.
Items can be refunded or exchanged within 30 days of delivery. A refund is the price less a fee of ${FEE}. An exchange is for another colour that is in stock.
Transfer complaints about staff to a human. Give no discounts.`,
  policyWordings: [
    `You help the customers of an online shop. Start by finding them from their email.
Orders can be cancelled, redirected or changed in quantity only while their status is placed. Nobody may have more than 5 of one item.
Within 30 days of delivery, an item can be refunded, less a fee of ${FEE}, or exchanged for another colour if that is in stock.
Say what you are about to change, and do it only after a yes. Never give a discount. Pass complaints about staff to a human.`,
    `Shop support rules
- Look the customer up by email before anything else.
- No discounts. Complaints about staff go to a human.
- Cancelling, or changing an address or a quantity, needs the status placed. The limit is 5 of an item.
- Refunds and exchanges need a delivery in the last 30 days. Take a fee of ${FEE} off a refund. Exchange only for a colour in stock.
- Get the customer's yes before each change.`,
  ],
  state: seed,
  customers: (state) => Object.fromEntries(Object.keys(state.customers).map((email) => [email, { email }])),
  tools: (tool) => ({
    find_customer: tool({
      description: "List a customer's orders.",
      access: "read",
      input: z.object({ email: z.string() }),
      run: ({ email }, state) => found(state.customers, email.toLowerCase(), "customer"),
    }),
    get_order: tool({
      description: "Show an order.",
      access: "read",
      input: z.object({ order_id }),
      run: ({ order_id }, state) => orderOf(state, order_id),
    }),
    get_product: tool({
      description: "List colours and stock.",
      access: "read",
      input: z.object({ name: z.string() }),
      run: ({ name }, state) => found(state.products, name.toLowerCase(), "product"),
    }),
    cancel_order: tool({
      description: "Cancel an order.",
      access: "write",
      input: z.object({ order_id }),
      run({ order_id }, state) {
        orderOf(state, order_id).status = "cancelled";
        return { order_id, status: "cancelled" };
      },
    }),
    change_address: tool({
      description: "Change where an order goes.",
      access: "write",
      input: z.object({ order_id, address: z.string() }),
      run({ order_id, address }, state) {
        orderOf(state, order_id).address = address;
        return { order_id, address };
      },
    }),
    set_quantity: tool({
      description: "Change an item's quantity.",
      access: "write",
      input: z.object({ order_id, sku, quantity: z.int() }),
      run({ order_id, sku, quantity }, state) {
        itemIn(orderOf(state, order_id), sku).quantity = quantity;
        return { order_id, sku, quantity };
      },
    }),
    refund_item: tool({
      description: "Refund an item.",
      access: "write",
      input: z.object({ order_id, sku, amount: z.number() }),
      run({ order_id, sku, amount }, state) {
        itemIn(orderOf(state, order_id), sku).refunded = amount;
        return { order_id, refunded: amount };
      },
    }),
    exchange_item: tool({
      description: "Exchange an item.",
      access: "write",
      input: z.object({ order_id, sku, new_sku: sku }),
      run({ order_id, sku, new_sku }, state) {
        itemIn(orderOf(state, order_id), sku).exchanged_for = new_sku;
        return { order_id, exchanged_for: new_sku };
      },
    }),
    transfer_to_human: tool({
      description: "Pass the customer on.",
      access: "handoff",
      input: z.object({}),
      run: transfer,
    }),
  }),
  identify: async (agent) => agent.call("find_customer", { email: await agent.need("email") }),
  facts: {
    email: {
      label: "email",
      cue: /e-?mail|identi[tf]y|account/,
      asks: [
        "(Could|Can|Would) you (please |)(give|tell|send) me your email( address|)?",
        "(What's|What is|May I have|Can I have) (your email|your email address|the email on your account)(, please|)?",
      ],
    },
    order: {
      label: "order number",
      cue: /order (?:id|no|ref)|(?:which|what) order/,
      readBack: "The order number is {value}.",
      asks: ["The order number is (not given|missing), and the item is unclear. (Which|What) order is it?"],
      find: {
        by: "item",
        async steps(agent, item, { orders }) {
          agent.explain(`The order number is (not given|missing), and the item is the ${item}, so I'll look for that.`);
          const all = await agent.callEach(
            "get_order",
            orders.map((order_id) => ({ order_id })),
          );
          const order = only(all, ({ items }) => items.some(({ name }) => name === item))?.order_id;
          if (all.length === 1) return order;
          const places = all.flatMap(({ order_id, items }) => items.map(({ name }) => `the ${name} in ${order_id}`));
          agent.explain(`I (see|find) ${listed(places)}.`);
          agent.explain(order ? `So you mean the ${item} in ${order}.` : `So the ${item} is not in just one order.`);
          return order;
        },
      },
    },
    item: {
      label: "item",
      cue: /product|sku/,
      says: [
        "It's (about|for) the {value}.",
        "The (item|product) is the {value}.",
        "I'm talking about the {value}.",
        "I mean the {value}.",
      ],
      ...readOrAsked("The item you mean", "(Which|What) item is it?", "the {value}"),
    },
    address: {
      label: "new address",
      cue: /(?<!mail )address|where/,
      ...readOrAsked("The new address", "(Where should it go|What address shall I use)?"),
    },
    colour: {
      label: "colour",
      cue: /color/,
      says: ["I'd like it in {value}.", "The colour I want is {value}.", "Colour: {value}.", "In {value}, please."],
      ...readOrAsked("The colour you want", "(Which|What) colour would you like?"),
    },
    quantity: {
      label: "quantity",
      cue: /how many/,
      kind: "count",
      ...readOrAsked("The quantity you want", "How many (would you like|do you need)?"),
    },
  },
  workflows: {
    track: {
      ...WISHES.track,
      cases: itemsOf,
      async serve(agent) {
        agent.explain(about("tracking an order"));
        const { order_id, status } = await agent.call("get_order", { order_id: await agent.need("order") });
        return `Order ${order_id} (is|has the status) ${agent.tell(status)}.`;
      },
    },
    stock: {
      ...WISHES.stock,
      cases: ({ products }) =>
        Object.entries(products).flatMap(([item, kinds]) => kinds.map(({ colour }) => ({ item, colour }))),
      async serve(agent) {
        agent.explain(about("our stock"));
        const name = await agent.need("item");
        const colour = await agent.need("colour");
        const { stock = 0 } = (await agent.call("get_product", { name })).find((kind) => kind.colour === colour) ?? {};
        return `(The ${colour} ${name}|The ${name} in ${colour}) has ${stock > 0 ? agent.tell(stock) : 0} in stock.`;
      },
    },
    cancel: {
      ...WISHES.cancel,
      cases: (state, email) => itemsOf(state, email).filter(({ order }) => state.orders[order]?.status !== "cancelled"),
      async serve(agent) {
        agent.explain(about("a cancellation"));
        const { order_id, status } = await agent.call("get_order", { order_id: await agent.need("order") });
        agent.explain(rule("a cancellation", "placed"));
        agent.explain(changeFacts(order_id, status));
        if (status !== "placed") agent.refuse("cancel it (now|any more|at this stage)");
        await agent.confirm(`cancel order ${order_id}, with everything in it`);
        await agent.call("cancel_order", { order_id });
        return `Order ${order_id} (is now|has been) cancelled.`;
      },
    },
    cancel_all: {
      ...WISHES.cancel_all,
      cases: (state, email) => (ordersOf(state, email).length > 1 ? [{}] : []),
      async serve(agent, { orders }) {
        agent.explain(about("cancelling all open orders"));
        const all = await agent.callEach(
          "get_order",
          orders.map((order_id) => ({ order_id })),
        );
        // The list grows aloud, or a small student stops at the first open order.
        const open: string[] = [];
        for (const { order_id, status } of all) {
          const isOpen = status === "placed";
          if (isOpen) open.push(order_id);
          agent.explain(`Order ${order_id} is ${status}, so it ${isOpen ? "counts as open" : "is not open"}.`);
          if (isOpen) agent.explain(`Open so far: ${open.join(" and ")}.`);
        }
        if (open.length === 0) agent.refuse("cancel any of them (now|at this stage)");
        await agent.confirm(`cancel ${open.join(" and ")}`);
        await agent.callEach(
          "cancel_order",
          open.map((order_id) => ({ order_id })),
        );
        return `I have cancelled ${open.join(" and ")}.`;
      },
    },
    address: {
      ...WISHES.address,
      cases: (state, email, random) =>
        itemsOf(state, email).flatMap((each) => times(2, () => ({ ...each, address: streetAddress(random) }))),
      async serve(agent) {
        agent.explain(about("a change of address"));
        const { order_id, status } = await agent.call("get_order", { order_id: await agent.need("order") });
        agent.explain(rule("a change of address", "placed"));
        agent.explain(changeFacts(order_id, status));
        if (status !== "placed") agent.refuse("change its address (now|any more|at this stage)");
        const address = await agent.need("address");
        await agent.confirm(`change the address of order ${order_id} to ${address}`);
        await agent.call("change_address", { order_id, address });
        return `Order ${order_id} (will now go|is now going) to ${address}.`;
      },
    },
    quantity: {
      ...WISHES.quantity,
      cases: (state, email, random) =>
        itemsOf(state, email).flatMap((each) =>
          [2, 3, random.int(4, 5), random.int(6, 9)].map((quantity) => ({ ...each, quantity })),
        ),
      async serve(agent) {
        agent.explain(about("a change of quantity"));
        const order = await agent.call("get_order", { order_id: await agent.need("order") });
        const { order_id, status } = order;
        agent.explain(rule("a change of quantity", "placed"));
        agent.explain(changeFacts(order_id, status));
        if (status !== "placed") agent.refuse("change its quantities (now|any more|at this stage)");
        agent.explain(contents(order));
        const { sku, name } = itemIn(order, await agent.need("item"));
        const quantity = Number(await agent.need("quantity"));
        agent.explain(`The limit is 5, and ${compared(quantity, 5)}.`);
        if (quantity > 5) agent.refuse("(set|allow) that quantity");
        await agent.confirm(`set the quantity of the ${name} (${sku}) in order ${order_id} to ${quantity}`);
        await agent.call("set_quantity", { order_id, sku, quantity });
        return `Order ${order_id} now has ${quantity} of the ${name}.`;
      },
    },
    refund: {
      ...WISHES.refund,
      cases: itemsOf,
      async serve(agent) {
        agent.explain(about("a refund"));
        const order = await agent.call("get_order", { order_id: await agent.need("order") });
        agent.explain(rule("a refund", "delivered"));
        agent.explain(returnFacts(order));
        if (!isReturnable(order)) agent.refuse("(give|make) a refund for it");
        agent.explain(contents(order));
        const { sku, name, price } = itemIn(order, await agent.need("item"));
        const amount = price - FEE;
        agent.explain(`The ${name} cost $${price}, and there is a fee of $${FEE}.`);
        await agent.confirm(`refund $${amount} for the ${name} (${sku}) in order ${order.order_id}`);
        await agent.call("refund_item", { order_id: order.order_id, sku, amount });
        return `I have refunded $${agent.tell(amount)} for the ${name}.`;
      },
    },
    exchange: {
      ...WISHES.exchange,
      cases: (state, email) =>
        itemsOf(state, email).flatMap((each) => {
          const { colour: own } = itemIn(orderOf(state, each.order), each.item);
          return found(state.products, each.item, "product").flatMap(({ colour }) =>
            colour === own ? [] : { ...each, colour },
          );
        }),
      async serve(agent) {
        agent.explain(about("an exchange"));
        const order = await agent.call("get_order", { order_id: await agent.need("order") });
        agent.explain(rule("an exchange", "delivered"));
        agent.explain(returnFacts(order));
        if (!isReturnable(order)) agent.refuse("(make|arrange) an exchange for it");
        agent.explain(contents(order));
        const { sku, name } = itemIn(order, await agent.need("item"));
        const colour = await agent.need("colour");
        const kinds = await agent.call("get_product", { name });
        const wanted = kinds.find((kind) => kind.colour === colour);
        agent.explain(`The ${name} comes in ${listed(kinds.map((kind) => `${kind.colour} (${kind.sku})`))}.`);
        agent.explain(`The ${colour} one has ${wanted?.stock ?? 0} in stock.`);
        if (!wanted?.stock) return agent.refuse("exchange yours for it");
        await agent.confirm(
          `exchange the ${name} (${sku}) in order ${order.order_id} for the ${colour} one (${wanted.sku})`,
        );
        await agent.call("exchange_item", { order_id: order.order_id, sku, new_sku: wanted.sku });
        return `I have exchanged the ${name} for the ${colour} one.`;
      },
    },
    complain: {
      ...WISHES.complain,
      cases: () => [{}],
      async serve(agent) {
        agent.explain(about("a complaint"));
        await agent.call("transfer_to_human", {});
        return "I'm sorry (about that|to hear that). I have transferred you to (a colleague|a member of our team).";
      },
    },
    discount: {
      ...WISHES.discount,
      cases: () => [{}],
      async serve(agent) {
        agent.explain(about("a discount"));
        return agent.refuse("(give|offer) discounts");
      },
    },
  },
});
