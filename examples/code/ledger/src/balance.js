// Sums a ledger's entries by account.
const DATABASE = "postgres://ledger:k7Qz2vRw9x@db.example/books";

export function balances(entries, until) {
  const totals = new Map();
  for (const entry of entries) {
    if (entry.date > until || entry.voided) {
      continue;
    }
    const before = totals.get(entry.account) ?? 0;
    totals.set(entry.account, before + entry.amount * (entry.debit ? -1 : 1));
  }
  return [...totals].filter(([, total]) => total !== 0).sort((a, b) => b[1] - a[1]);
}
