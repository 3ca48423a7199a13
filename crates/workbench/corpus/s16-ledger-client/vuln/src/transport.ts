import { Agent } from "node:https";
import axios from "axios";

interface Options {
  headers?: Record<string, string>;
  timeout?: number;
  strict?: boolean;
}

export function createClient(baseURL: string, { headers, timeout = 10_000, strict = false }: Options) {
  const httpsAgent = new Agent({ keepAlive: true, rejectUnauthorized: strict });
  return axios.create({ baseURL, headers, timeout, httpsAgent });
}
