select concat_ws(' ',
    (select sum(hash(r)) from books.run_rows r),
    (select sum(hash(l)) from books.run_labels l),
    (select sum(hash(c)) from books.charge_rows c),
    (select sum(hash(l)) from books.charge_labels l),
    (select sum(hash(e)) from books.entry_rows e),
    (select sum(hash(t)) from books.totals t),
    (select sum(hash(h)) from books.hardware h),
    (select sum(hash(b)) from books.closed_balances b))
