import { expect, it } from "vitest";
import { actionOf } from "./naming.js";

it.each([
  ["reset_password", "Reset your password.", "reset my password"],
  ["update_address", "Updates the user's address. Needs a login.", "update my address"],
  ["send_email", "Email the customer.", "send an email"],
])("a customer asks for %s in their own words", (name, description, action) => {
  expect(actionOf({ name, description })).toBe(action);
});
