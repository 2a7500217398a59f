// What a coordinator and its workers share. Nothing that goes into the queue holds a key.

import type { Redis } from "ioredis";
import { messageOf, UsageError } from "../../conversation/index.js";
import type { Job } from "../cast.js";
import type { PlayerSettings } from "../settings.js";

export const QUEUE = "groundgym";
/** Raised whenever an older worker would misread an order. */
export const PROTOCOL = 2;

/** How a run's episodes are played. A worker opens the environment and the models once for each. */
export interface Setup {
  protocol: number;
  /** The environment's name and version. */
  env: string;
  version: string;
  /** The options of the players, with models by name only. */
  players: PlayerSettings;
}

export interface Order {
  setup: Setup;
  job: Job;
}

const CONNECT_SECONDS = 10;

/** A connection that has worked once, and from then on reconnects for as long as it takes. The caller disconnects it. */
export async function connect(url: string, warn: (message: string) => void = () => {}): Promise<Redis> {
  if (!URL.canParse(url) || !/^rediss?:$/.test(new URL(url).protocol)) {
    throw new UsageError("--queue needs a URL such as redis://127.0.0.1:6379");
  }
  const { host } = new URL(url);
  const ioredis = await import("ioredis");
  const redis = new ioredis.Redis(url, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    connectTimeout: CONNECT_SECONDS * 1000,
  });
  let cause: unknown;
  redis.on("error", (error) => {
    cause = error;
  });
  try {
    await redis.connect();
  } catch (error) {
    redis.disconnect();
    throw new Error(`Cannot reach the queue at ${host}: ${messageOf(cause ?? error)}`);
  }
  let lost = false;
  redis.on("reconnecting", () => {
    if (!lost) warn(`lost the queue at ${host}; waiting for it`);
    lost = true;
  });
  redis.on("ready", () => {
    lost = false;
  });
  return redis;
}
