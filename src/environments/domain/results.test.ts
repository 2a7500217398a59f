import { expect, it } from "vitest";
import { callOf } from "./playbook.js";
import { wouldShow } from "./results.js";

const read = (name, args, result) => ({ call: callOf(name, args), content: JSON.stringify(result) });
const booking = callOf("book_appointment", { patient_id: "P1", slot_id: "S7" });

it("a list of the user's records would show a new one, and a read of an old one would not", () => {
  const old = { appointment_id: "A3", patient_id: "P1" };
  expect(wouldShow(read("list_appointments", { patient_id: "P1" }, [old]), booking, [])).toBe(true);
  expect(wouldShow(read("get_appointment", { appointment_id: "A3" }, old), booking, [])).toBe(false);
});

it("a record that was looked up by a fact of the request would show a change to it", () => {
  const account = read("get_account", { phone: "555" }, { account_id: "C9", plan: "basic" });
  expect(wouldShow(account, callOf("change_plan", { account_id: "C9", plan: "max" }), ["555"])).toBe(true);
});
