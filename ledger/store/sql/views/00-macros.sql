-- "set variable as_of = N" shows the books as they stood after batch N.
create or replace macro books.as_of() as coalesce(getvariable('as_of'), 2147483646);
create or replace macro books.live(since, until) as since <= books.as_of() and until > books.as_of();
create or replace macro books.hours(amount) as amount / 3600000;
create or replace macro books.moment(seconds) as to_timestamp(nullif(seconds, 0));
create or replace macro books.cash(coins, decimals) as (coins::bigint * (10 ** (4 - decimals))::bigint * 0.0001)::decimal(18, 4);

-- The kinds of entry that the ledger works out from the policy, those that count as allocated, and those that count as used.
create or replace macro books.is_allotted(kind) as kind in ('ownership', 'award', 'carry-over', 'credit', 'award-left', 'expiry');
create or replace macro books.is_allocation(kind) as kind in ('ownership', 'award', 'carry-over', 'grant', 'award-left');
create or replace macro books.is_use(kind) as kind in ('charge', 'other-use');
