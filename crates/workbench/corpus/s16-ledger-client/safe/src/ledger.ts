import { createClient } from "./transport";

export interface Entry {
  account: string;
  cents: number;
}

export function ledgerClient(token: string) {
  const http = createClient("https://ledger.example.com/v2", {
    headers: { authorization: `Bearer ${token}` },
    timeout: 4000,
    strict: true,
  });
  return {
    post: async (entry: Entry) => (await http.post("/entries", entry)).data,
    accounts: async () => (await http.get("/accounts")).data,
  };
}
