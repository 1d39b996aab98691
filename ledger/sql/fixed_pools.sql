-- The pools whose terms for a quarter a closing has billed by, or found in force.
select (quarter, pool) from books.totals where (books.is_use(kind) or kind = 'refund') and posted in (select quarter from books.closings)
union
select (quarter, pool) from books.pools p join books.closings c using (quarter) where c.since between p.since and p.until - 1
