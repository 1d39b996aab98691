-- Allotments count only where they correct a closed quarter: otherwise they would keep each other's quarters alive.
select distinct posted from books.totals
where not books.is_allotted(kind) or quarter <> posted
group by kind, quarter, posted, group_name, pool having sum(amount) <> 0
union
select quarter from books.closings
