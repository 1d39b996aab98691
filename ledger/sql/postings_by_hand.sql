select since, time, command, reason, since in (select batch from books.undone) from books.batches
where since not in (select since from books.undone) and (
    since in (select since from books.total_rows where kind in ('grant', 'transfer'))
    or since in (select since from books.other_use_rows where key <> 'idle')
    or since in (select since from books.refunds except select since from books.sources where command <> 'refund'))
order by since desc
