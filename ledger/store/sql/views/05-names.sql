-- These give the rows of their tables under the names that groups have today.
create or replace view books.renamed as
select former, today from books.names where since <= books.as_of() and until > books.as_of();

create or replace view books.totals as
select t.* replace (coalesce(today, group_name) as group_name) from books.total_rows t left join books.renamed on former = group_name;

create or replace view books.closed_balances as
select since, quarter, coalesce(today, c.group_name) as group_name, pool,
    sum(allocated)::bigint as allocated, sum(used)::bigint as used, sum(adjusted)::bigint as adjusted
from books.closed_rows c left join books.renamed on former = c.group_name group by all;

-- The unit of each pool in each quarter.
create or replace view books.units as
select quarter, pool, arg_max(unit, since) as unit from books.pools where since <= books.as_of() group by quarter, pool;

-- The unit is looked up here, once for each label, and not for each charge.
create or replace view books.named_labels as
select l.* replace (coalesce(today, group_name) as group_name), unit
from books.charge_labels l left join books.renamed on former = group_name left join books.units using (quarter, pool);

create or replace view books.node_use as
select u.* replace (coalesce(today, owner) as owner) from books.node_use_rows u left join books.renamed on former = owner;

create or replace view books.deliveries as
select d.* replace (coalesce(today, group_name) as group_name) from books.delivery_rows d left join books.renamed on former = group_name;

create or replace view books.money as
select m.* replace (coalesce(today, group_name) as group_name) from books.money_rows m left join books.renamed on former = group_name;

create or replace view books.other_use as
select o.* replace (coalesce(today, group_name) as group_name) from books.other_use_rows o left join books.renamed on former = group_name;

-- Where groups have merged, the cost centres that a closed quarter had for one of them count for all.
create or replace view books.payers as
select s.* replace (coalesce(today, group_name) as group_name) from books.splits s left join books.renamed on former = group_name
where s.since <= books.as_of() and s.until > books.as_of()
qualify dense_rank() over (partition by quarter, coalesce(today, s.group_name) order by today is not null, s.group_name) = 1;

create or replace view books.invoices as
select i.* replace (coalesce(today, group_name) as group_name), i.group_name as issued_to
from books.invoice_rows i left join books.renamed on former = i.group_name where i.since <= books.as_of();
