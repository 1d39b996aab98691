-- The groups whose cost centres for a quarter a closing has billed, or found in force, under their names of then and of today.
select (quarter, name) from (
    select quarter, unnest([group_name, coalesce(today, group_name)]) as name
    from (
        select quarter, group_name from books.total_rows
        where (books.is_use(kind) or kind = 'refund') and posted in (select quarter from books.closings)
        union
        select quarter, group_name from books.splits s join books.closings c using (quarter) where c.since between s.since and s.until - 1
    )
    left join books.renamed on former = group_name
)
