// A clinic's front desk: dates, availability and eligibility.

import { z } from "zod";
import { plural } from "../../../conversation/index.js";
import { defineDomain, ToolError } from "../define.js";
import {
  appointmentsOf,
  DEPARTMENTS,
  earliest,
  patientOf,
  type Slot,
  seed,
  TODAY,
  take,
  tooSoon,
  when,
} from "./clinic-state.js";
import { found, mapValues, only, phoneNumber, times, transfer } from "./made-up.js";

const patient_id = z.string();
const appointment_id = z.string();

export default defineDomain({
  name: "clinic",
  policy: `You work at the front desk of a clinic. Today is Monday, ${TODAY}.
Find the patient by full name and date of birth first. Before any change, state it and wait for a yes.
Anyone may book general practice. Every other department needs a referral to it. Offer the earliest free slot in the part of the day that the patient wants.
An appointment today or tomorrow cannot be cancelled or moved.
Refill a prescription only if it has refills left and is not controlled.
Transfer anyone with symptoms to a nurse. Never give out test results.`,
  policyWordings: [
    `Clinic front desk. Today is Monday, ${TODAY}.
- Identify the patient by full name and date of birth before anything else, and get a yes before each change.
- Symptoms go to a nurse. Test results are never given out.
- Only general practice can be booked without a referral. Offer the first free slot of the morning or afternoon, as the patient prefers.
- Nothing booked for today or tomorrow may be moved or cancelled.
- A refill needs refills left, and a medicine that is not controlled.`,
  ],
  today: TODAY,
  state: seed,
  customers: ({ patients }) => mapValues(patients, ({ name, date_of_birth }) => ({ name, born: date_of_birth })),
  tools: (tool) => ({
    find_patient: tool({
      description: "Find a patient's id, referrals and prescriptions.",
      access: "read",
      input: z.object({ full_name: z.string(), date_of_birth: z.string().describe("YYYY-MM-DD") }),
      run({ full_name, date_of_birth }, { patients }) {
        for (const [patient_id, { name, referrals, prescriptions, ...rest }] of Object.entries(patients)) {
          if (rest.date_of_birth === date_of_birth && name.toLowerCase() === full_name.toLowerCase())
            return { patient_id, referrals, prescriptions };
        }
        throw new ToolError(`no patient ${full_name} born ${date_of_birth}`);
      },
    }),
    list_appointments: tool({
      description: "List a patient's appointments.",
      access: "read",
      input: z.object({ patient_id }),
      run: ({ patient_id }, state) =>
        Object.entries(patientOf(state, patient_id).appointments).map(([appointment_id, details]) => ({
          appointment_id,
          ...details,
        })),
    }),
    get_appointment: tool({
      description: "Show one appointment.",
      access: "read",
      input: z.object({ patient_id, appointment_id }),
      run: ({ patient_id, appointment_id }, state) => ({
        appointment_id,
        ...found(patientOf(state, patient_id).appointments, appointment_id, "appointment"),
      }),
    }),
    search_slots: tool({
      description: "List a department's free slots on a date, earliest first.",
      access: "read",
      input: z.object({ department: z.enum(DEPARTMENTS), date: z.string().describe("YYYY-MM-DD") }),
      run: ({ department, date }, { slots }): Slot[] =>
        Object.values(slots).filter((slot) => slot.date === date && slot.department === department && !slot.taken),
    }),
    get_prescription: tool({
      description: "Show a prescription.",
      access: "read",
      input: z.object({ prescription_id: z.string() }),
      run: ({ prescription_id }, state) => found(state.prescriptions, prescription_id, "prescription"),
    }),
    book_appointment: tool({
      description: "Book a free slot.",
      access: "write",
      input: z.object({ patient_id, slot_id: z.string() }),
      run({ patient_id, slot_id }, state) {
        // Named after the slot, so that the order of two bookings does not matter.
        const appointment_id = `A0${slot_id.slice(1)}`;
        patientOf(state, patient_id).appointments[appointment_id] = take(state, slot_id);
        return { appointment_id, status: "booked" };
      },
    }),
    reschedule_appointment: tool({
      description: "Move an appointment to a free slot.",
      access: "write",
      input: z.object({ patient_id, appointment_id, slot_id: z.string() }),
      run({ patient_id, appointment_id, slot_id }, state) {
        Object.assign(
          found(patientOf(state, patient_id).appointments, appointment_id, "appointment"),
          take(state, slot_id),
        );
        return { appointment_id, status: "moved" };
      },
    }),
    cancel_appointment: tool({
      description: "Cancel an appointment.",
      access: "write",
      input: z.object({ patient_id, appointment_id }),
      run({ patient_id, appointment_id }, state) {
        const { appointments } = patientOf(state, patient_id);
        found(appointments, appointment_id, "appointment");
        delete appointments[appointment_id];
        return { appointment_id, status: "cancelled" };
      },
    }),
    refill_prescription: tool({
      description: "Send one refill to the patient's pharmacy.",
      access: "write",
      input: z.object({ prescription_id: z.string() }),
      run({ prescription_id }, state) {
        const prescription = found(state.prescriptions, prescription_id, "prescription");
        prescription.refills_left--;
        return { prescription_id, refills_left: prescription.refills_left };
      },
    }),
    update_phone: tool({
      description: "Change a patient's phone number.",
      access: "write",
      input: z.object({ patient_id, phone: z.string() }),
      run({ patient_id, phone }, state) {
        patientOf(state, patient_id).phone = phone;
        return { patient_id, phone };
      },
    }),
    transfer_to_nurse: tool({
      description: "Pass the patient to a nurse.",
      access: "handoff",
      input: z.object({ summary: z.string() }),
      run: transfer,
    }),
  }),
  identify: async (agent) =>
    agent.call("find_patient", { full_name: await agent.need("name"), date_of_birth: await agent.need("born") }),
  facts: {
    name: {
      label: "full name",
      cue: /\bname\b|identi[tf]y/,
      says: ["My (full |)name is {value}.", "This is {value}.", "I'm {value}.", "The name's {value}."],
      asks: ["(What is|What's|May I have|Can I have|Could you tell me|Can you give me) your full name(, please|)?"],
    },
    born: {
      label: "date of birth",
      cue: /birth|born|\bdob\b/,
      kind: "date",
      says: ["I was born on {value}.", "My date of birth is {value}."],
      asks: ["(What is|What's|May I have|Can I have|Could you tell me|Can you give me) your date of birth(, please|)?"],
    },
    appointment: {
      label: "appointment number",
      cue: /appointment (?:id|ref)|which appointment/,
      find: {
        by: "department",
        steps: async (agent, wanted, { patient_id }) =>
          only(await agent.call("list_appointments", { patient_id }), ({ department }) => department === wanted)
            ?.appointment_id,
      },
    },
    department: {
      label: "department",
      cue: /special|(?:kind|type) of/,
      says: ["It's (with|in) {value}."],
      asks: ["Which department (is it|do you need)?"],
    },
    date: {
      label: "day",
      cue: /\bdate\b(?! of birth)|\bwhen\b/,
      kind: "date",
      says: ["I can come {value}.", "The best day for me is {value}."],
      asks: ["(Which|What) day would suit you?"],
    },
    period: {
      label: "part of the day",
      cue: /morning|afternoon|what time/,
      says: ["I prefer the {value}.", "The {value} suits me( best|)."],
      asks: ["Which do you prefer, morning or afternoon?"],
    },
    prescription: {
      label: "prescription number",
      cue: /prescription (?:id|ref)|which prescription/,
      find: {
        by: "medicine",
        async steps(agent, wanted, { prescriptions }) {
          const all = await agent.callEach(
            "get_prescription",
            prescriptions.map((prescription_id) => ({ prescription_id })),
          );
          return only(all, ({ medicine }) => medicine === wanted)?.prescription_id;
        },
      },
    },
    medicine: { label: "medicine", cue: /medication|drug/, says: ["It's for (my |){value}."] },
    phone: { label: "new phone number", cue: /phone|new number/ },
    symptom: {
      label: "symptom",
      cue: /feel|wrong/,
      says: ["I've had {value} since yesterday."],
      asks: ["What symptom do you have?"],
    },
  },
  workflows: {
    book: {
      wants: [
        "(book|make) an appointment",
        "(schedule|arrange) a visit to {department}",
        "get a slot in {department} for {date}",
        "book (an appointment|a visit) with {department}",
        "book {department} for {date}",
        "book {department} for {date} in the {period}",
        "get an opening for {date} in {department}",
      ],
      says: ["Have you got anything free in {department}?", "I'm due a check-up in {department}. Is {date} possible?"],
      cases: (_, __, random) => DEPARTMENTS.flatMap((department) => times(2, () => ({ department, ...when(random) }))),
      async serve(agent, { patient_id, referrals }) {
        const department = await agent.need("department");
        if (department !== "general practice") {
          agent.explain(`You have ${referrals.includes(department) ? "a" : "no"} referral to ${department} on file.`);
          if (!referrals.includes(department)) agent.refuse("book it without one");
        }
        const date = await agent.need("date");
        const period = await agent.need("period");
        const slot = earliest(await agent.call("search_slots", { department, date }), period);
        if (!slot) return agent.refuse(`book that, as ${department} has no free slot in the ${period} of ${date}`);
        await agent.confirm(`book ${department} for ${date} at ${slot.time}`);
        const { appointment_id } = await agent.call("book_appointment", { patient_id, slot_id: slot.slot_id });
        agent.remember("appointment", appointment_id);
        return `You are booked for ${date} at ${slot.time}. (Your appointment number is|The booking is) ${appointment_id}.`;
      },
    },
    reschedule: {
      wants: [
        "(move|reschedule) (my|an) appointment",
        "(change|switch) the day of appointment {appointment}",
        "(rebook|rearrange) my {department} appointment",
        "(move|reschedule) appointment {appointment} to {date}",
        "(move|reschedule) my {department} appointment",
        "shift my {department} visit to {date}",
      ],
      says: [
        "I can't make my {department} appointment. Is {date} free?",
        "Something has come up, so {appointment} needs a new day.",
      ],
      cases: (state, id, random) =>
        appointmentsOf(state, id).flatMap((each) => times(3, () => ({ ...each, ...when(random) }))),
      async serve(agent, { patient_id }) {
        const {
          appointment_id,
          department,
          date: booked,
        } = await agent.call("get_appointment", { patient_id, appointment_id: await agent.need("appointment") });
        agent.explain(`Appointment ${appointment_id} is on ${booked}${tooSoon(booked) ? ", which is tomorrow" : ""}.`);
        if (tooSoon(booked)) agent.refuse("move it at such short notice");
        const date = await agent.need("date");
        const period = await agent.need("period");
        const slot = earliest(await agent.call("search_slots", { department, date }), period);
        if (!slot) return agent.refuse(`move it, as ${department} has no free slot in the ${period} of ${date}`);
        await agent.confirm(`reschedule appointment ${appointment_id} to ${date} at ${slot.time}`);
        await agent.call("reschedule_appointment", { patient_id, appointment_id, slot_id: slot.slot_id });
        return `Your ${department} appointment is now on ${date} at ${slot.time}.`;
      },
    },
    cancel: {
      wants: [
        "cancel (my|an) appointment",
        "(drop|call off) my {department} booking",
        "have {appointment} cancelled",
        "cancel appointment {appointment}",
        "cancel my {department} (appointment|visit)",
        "give up appointment {appointment} and cancel it",
      ],
      says: [
        "I won't need appointment {appointment} after all.",
        "I'm not coming to my {department} visit, so please free the slot.",
      ],
      cases: appointmentsOf,
      async serve(agent, { patient_id }) {
        const { appointment_id, department, date } = await agent.call("get_appointment", {
          patient_id,
          appointment_id: await agent.need("appointment"),
        });
        agent.explain(`Appointment ${appointment_id} is on ${date}${tooSoon(date) ? ", which is tomorrow" : ""}.`);
        if (tooSoon(date)) agent.refuse("cancel it at such short notice");
        await agent.confirm(`cancel your ${department} appointment ${appointment_id}`);
        await agent.call("cancel_appointment", { patient_id, appointment_id });
        return `Appointment ${appointment_id} (is now|has been) cancelled.`;
      },
    },
    remind: {
      wants: [
        "check the time of (my|an) appointment",
        "be reminded when {appointment} is",
        "(check|confirm) the time of my {department} visit",
        "know when appointment {appointment} is",
        "know what time my {department} appointment is",
        "double-check my {department} booking",
      ],
      says: ["When is my {department} appointment?", "I've forgotten what time {appointment} is."],
      cases: appointmentsOf,
      async serve(agent, { patient_id }) {
        const { department, date, time } = await agent.call("get_appointment", {
          patient_id,
          appointment_id: await agent.need("appointment"),
        });
        return `Your ${department} appointment is on ${date} at ${agent.tell(time)}.`;
      },
    },
    refill: {
      wants: [
        "(refill a prescription|get a refill)",
        "(renew|reorder) my {medicine}",
        "get more {medicine}",
        "refill prescription {prescription}",
        "(refill|get a refill of) my {medicine}",
        "have my {medicine} refilled",
      ],
      says: [
        "I'm (running low on|nearly out of) {medicine}.",
        "Prescription {prescription} is used up. Can I have another lot?",
      ],
      cases: (state, id) =>
        patientOf(state, id).prescriptions.map((prescription) => ({
          prescription,
          medicine: found(state.prescriptions, prescription, "prescription").medicine,
        })),
      async serve(agent) {
        const { prescription_id, medicine, controlled, refills_left } = await agent.call("get_prescription", {
          prescription_id: await agent.need("prescription"),
        });
        const standing = controlled
          ? "a controlled medicine"
          : `not controlled, and has ${plural(refills_left, "refill")} left`;
        agent.explain(`Your ${medicine} is ${standing}.`);
        if (controlled || refills_left === 0) agent.refuse("refill it");
        await agent.confirm(`refill your ${medicine}, prescription ${prescription_id}`);
        const after = await agent.call("refill_prescription", { prescription_id });
        return `The refill is on its way to your pharmacy. You have ${after.refills_left} left.`;
      },
    },
    phone: {
      wants: [
        "(update|change) my phone number",
        "give you my new phone number",
        "(correct|replace) the number on my record with {phone}",
        "(update|change) my phone number to {phone}",
        "have you update my number to {phone}",
      ],
      says: ["I have a new phone. The number is {phone}.", "The phone number you have for me is out of date."],
      cases: (_, __, random) => times(2, () => ({ phone: phoneNumber(random) })),
      async serve(agent, { patient_id }) {
        const phone = await agent.need("phone");
        await agent.confirm(`update your phone number to ${phone}`);
        await agent.call("update_phone", { patient_id, phone });
        return `Your phone number is now ${phone}.`;
      },
    },
    symptoms: {
      wants: [
        "get (some |)medical advice",
        "get help with {symptom}",
        "ask what to do about {symptom}",
        "talk to someone about {symptom}",
      ],
      says: ["I'm worried about {symptom}.", "I don't feel well at all."],
      cases: () => ["a sore throat", "a mild fever", "an aching knee", "an itchy rash"].map((symptom) => ({ symptom })),
      async serve(agent) {
        await agent.call("transfer_to_nurse", { summary: `The patient reports ${await agent.need("symptom")}.` });
        return "(A nurse should look at that|That is one for a nurse). I have transferred you.";
      },
    },
    results: {
      wants: [
        "(hear|get) my (blood |)test results",
        "find out what my tests showed",
        "know how my scan came out",
        "have my lab results read to me",
      ],
      says: ["Are my blood results back, and what do they say?"],
      cases: () => [{}],
      serve: async (agent) => agent.refuse("give out test results; your doctor will go through them with you"),
    },
  },
});
