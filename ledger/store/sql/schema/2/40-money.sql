-- Money is appended like hours. Units are the group's, before the cost centre's part is taken; coins are that part, in minor units.
create table books.money_rows (
    since integer not null, posted text not null, quarter text not null, group_name text not null, pool text not null,
    cost_centre text not null, millionths bigint not null, currency text not null, decimals bigint not null, price_micros bigint not null,
    units bigint not null, coins bigint not null
);

-- Format 1 worked costs out in a view. This is its arithmetic, so that every quarter keeps what it cost.
insert into books.money_rows
with priced as (
    select max(t.since) as since, posted, quarter, group_name, pool, currency, decimals, price_micros, -sum(amount) as units,
        units * price_micros * (10 ** decimals)::hugeint as fine,
        (fine + sign(fine) * 1800000000000) // 3600000000000 as coins
    from books.total_rows t join (from books.pools where until = 2147483647 and currency <> '') using (quarter, pool)
    where kind in ('charge', 'refund')
    group by posted, quarter, group_name, pool, currency, decimals, price_micros having units <> 0
), shares as (
    select quarter, group_name, cost_centre, sum(millionths) as share,
        sum(sum(millionths)) over (partition by quarter, group_name order by cost_centre) as running
    from books.splits where until = 2147483647 group by quarter, group_name, cost_centre
), parts as (
    select * replace (coalesce(share, 1000000) as share, coalesce(running, 1000000) as running)
    from priced left join shares using (quarter, group_name)
)
select since, posted, quarter, group_name, pool, coalesce(cost_centre, ''), share, currency, decimals, price_micros, units,
    (coins * running + sign(coins) * 500000) // 1000000 - (coins * (running - share) + sign(coins) * 500000) // 1000000
from parts order by all;

-- Of the prices that hold at a time, the one of the lowest rank whose groups match counts.
create table books.prices (
    since integer not null, until integer not null default 2147483647, quarter text not null, pool text not null,
    rank bigint not null, groups text not null, from_time bigint not null, until_time bigint not null,
    currency text not null, decimals bigint not null, price_micros bigint not null, overage boolean not null
);
insert into books.prices
select since, until, quarter, pool, 0, '', 0, 1::bigint << 36, currency, decimals, price_micros, false from books.pools where currency <> '';
alter table books.pools drop column currency;
alter table books.pools drop column decimals;
alter table books.pools drop column price_micros;

alter table books.splits add column from_time bigint default 0;
alter table books.splits add column until_time bigint default 68719476736;
alter table books.groups add column has_payers boolean default false;

-- Use that is no job. Its entries have the negative of its id for a run. A key tells a spreadsheet's row when it is loaded again.
create table books.other_use_rows (
    since integer not null, until integer not null default 2147483647, id bigint not null, time bigint not null, quarter text not null,
    group_name text not null, pool text not null, amount bigint not null, reason text not null, key text not null
);

-- An invoice is for a month, or with an empty month for the rest of its quarter. Its terms are the site file's of that batch.
create table books.invoice_rows (
    since integer not null, serial bigint not null, number text not null, time bigint not null, posted text not null, month text not null,
    group_name text not null, cost_centre text not null, currency text not null, decimals bigint not null
);
create table books.invoice_lines (
    since integer not null, serial bigint not null, quarter text not null, pool text not null, unit text not null,
    millionths bigint not null, price_micros bigint not null, units bigint not null, coins bigint not null
);

alter table books.delivery_rows add column invoice text default '';
