select concat_ws(' ',
    (select sum(hash(r)) from books.runs r),
    (select sum(hash(c)) from books.charges c),
    (select sum(hash(e)) from books.entries e),
    (select sum(hash(t)) from books.totals t),
    (select sum(hash(h)) from books.hardware h),
    (select sum(hash(b)) from books.closed_balances b))
