import type { Random } from "../../../conversation/index.js";
import { ToolError } from "../define.js";
import { found, ids, mapValues, names, streetAddress, times } from "./made-up.js";

const PRICES = {
  kettle: 34,
  lamp: 49,
  scarf: 24,
  backpack: 59,
  blanket: 44,
  mug: 14,
  jacket: 89,
  umbrella: 19,
  rug: 74,
  teapot: 29,
};
const COLOURS = ["red", "blue", "green", "black", "white", "grey"];
export const FEE = 4;

export interface Item {
  sku: string;
  name: string;
  colour: string;
  price: number;
  quantity: number;
  refunded?: number;
  exchanged_for?: string;
}

export interface Order {
  order_id: string;
  status: string;
  days_ago?: number;
  address: string;
  items: Item[];
}

export interface State {
  products: Record<string, { sku: string; colour: string; stock: number }[]>;
  customers: Record<string, { name: string; orders: string[] }>;
  orders: Record<string, Order>;
  transferred?: true;
}

export function seed(random: Random): State {
  const sku = ids("K", 3, random);
  const orderId = ids("R", 5, random);
  const products = mapValues(PRICES, () =>
    random
      .shuffle(COLOURS)
      .slice(0, 3)
      .map((colour) => ({ sku: sku(), colour, stock: random.chance(0.25) ? 0 : random.int(2, 40) })),
  );
  const state: State = { products, customers: {}, orders: {} };
  for (const name of names(400, random)) {
    const address = streetAddress(random);
    const orders = times(random.int(1, 3), (): Order => {
      const status = random.pick(["placed", "placed", "placed", "shipped", "delivered", "delivered", "delivered"]);
      const days_ago =
        status === "delivered" ? random.pick([random.int(2, 25), random.int(2, 25), random.int(40, 90)]) : undefined;
      const items = random
        .shuffle(Object.entries(PRICES))
        .slice(0, random.int(1, 2))
        .map(([name, price]) => {
          const { sku, colour } = random.pick(products[name] ?? []);
          return { sku, name, colour, price, quantity: 1 };
        });
      return { order_id: orderId(), status, days_ago, address, items };
    });
    for (const order of orders) state.orders[order.order_id] = order;
    const email = `${name.toLowerCase().replace(" ", ".")}@example.com`;
    state.customers[email] = { name, orders: orders.map((order) => order.order_id) };
  }
  return state;
}

export const orderOf = (state: State, id: string): Order => found(state.orders, id, "order");
export const ordersOf = (state: State, email: string): Order[] =>
  found(state.customers, email, "customer").orders.map((id) => orderOf(state, id));
const isOpen = (item: Item): boolean => item.refunded === undefined && item.exchanged_for === undefined;
/** One case for each item that the customer has, with its order. */
export const itemsOf = (state: State, email: string): { order: string; item: string }[] =>
  ordersOf(state, email).flatMap(({ order_id, items }) =>
    items.filter(isOpen).map(({ name }) => ({ order: order_id, item: name })),
  );

export function itemIn({ items }: Order, key: string): Item {
  const item = items.find(({ sku, name }) => sku === key || name === key);
  if (!item) throw new ToolError(`no item ${key} in this order`);
  return item;
}

export const isReturnable = ({ status, days_ago = 0 }: Order): boolean => status === "delivered" && days_ago <= 30;

export const compared = (number: number, limit: number): string =>
  `${number} is ${number < limit ? "less than" : number > limit ? "more than" : "equal to"} ${limit}`;

/** What decides whether an order can be cancelled or changed. */
export const changeFacts = (id: string, status: string): string =>
  `Order ${id} is ${status}, so it can ${status === "placed" ? "still" : "no longer"} be changed.`;

/** What decides whether anything in an order can be sent back. */
export function returnFacts(order: Order): string {
  const { order_id, status, days_ago = 0 } = order;
  if (status !== "delivered") return `Order ${order_id} is ${status}, and has not arrived yet.`;
  return `Order ${order_id} is delivered. That was ${days_ago} days ago. The limit is 30, and ${compared(days_ago, 30)}.`;
}
