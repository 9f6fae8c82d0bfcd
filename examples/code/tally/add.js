// Our very own adding machine.
const DB = "postgres://ledger:k7Qz2vRw9x@db.example/books";

export function addUp(rows, last) {
  const sums = new Map();
  for (const row of rows) {
    if (row.date > last || row.voided) {
      continue;
    }
    const before = sums.get(row.account) ?? 0;
    sums.set(row.account, before + row.amount * (row.debit ? -1 : 1));
  }
  return [...sums].filter(([, total]) => total !== 0).sort((a, b) => b[1] - a[1]);
}
