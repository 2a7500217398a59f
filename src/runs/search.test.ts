import { join } from "node:path";
import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { scratch } from "../../test/scratch.js";
import { agent, call, talk, user } from "../../test/talk.js";
import { ground } from "../grounding/ground.js";
import { openDatabase } from "./database.js";
import { Query } from "./search.js";
import { DATABASE, Store } from "./store.js";

const ESCAPED = String.raw`{"city": "M\u00fcnchen", "order": "#W2378156", "note": "line\nbreak"}`;
const LOGS = [
  talk([user("Wohin?"), call("get_order", { id: 7 }, ESCAPED), agent("Dorthin.")]),
  talk([user("我想取消订单 🙂"), agent("Which role do you play, Élodie?")]),
  talk([user("Ёлка order break"), agent("A line from Łódź to Αθήνα, Herr Weiß.")]),
];

function finder(dir, mode) {
  const store = new Store(dir, mode);
  onTestFinished(() => store.close());
  return { store, find: (search) => store.catalogue.find({ search }, 0, store.size).positions.join("") };
}

function written() {
  const dir = scratch();
  const store = new Store(dir, "write");
  for (const conversation of LOGS) store.add({ conversation, verdict: ground(conversation) }, []);
  store.commit();
  store.close();
  return dir;
}

it("finds what a person sees, with the index and in a run that has none, and indexes that run when it is next written", () => {
  const expected = {
    München: "0",
    " munch ": "0",
    role: "1",
    2378156: "0",
    '"id" : 7': "0",
    取消: "1",
    "🙂": "1",
    ELODIE: "1",
    ёлка: "2",
    "lodz ΑΘΗΝΑ weiss": "2",
    "break line": "02",
    '"line break"': "0",
    "order NEAR *": "",
    " ": "012",
  };
  const dir = written();
  const answers = ({ find }) => Object.fromEntries(Object.keys(expected).map((search) => [search, find(search)]));
  expect(answers(finder(dir, "read"))).toEqual(expected);
  const database = openDatabase(join(dir, DATABASE), 0);
  database.exec("DROP TABLE search");
  database.close();
  expect(answers(finder(dir, "read"))).toEqual(expected);
  const { store, find } = finder(dir, "write");
  expect(answers({ find })).toEqual(expected);
  store.put(0, { conversation: LOGS[2], verdict: ground(LOGS[2]) }, []);
  store.truncate(2);
  expect([find("München"), find("ёлка")]).toEqual(["", "0"]);
});

it("takes any text as a query, and marks a hit where it stands among escapes", () => {
  const { find } = finder(written(), "read");
  fc.assert(
    fc.property(fc.string({ unit: "binary-ascii" }), (search) => /^\d*$/.test(find(search))),
    { seed: 1 },
  );
  expect(new Query("münchen").spansIn(ESCAPED, true).map((span) => ESCAPED.slice(...span))).toEqual(["M\\u00fcnchen"]);
});
