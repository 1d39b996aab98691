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

-- The names in a host list such as kp[01-03,07],np1.
create or replace macro books.host_range(low, high) as
    list_transform(range(low::bigint, high::bigint + 1), lambda n: lpad(n::text, greatest(len(low), len(n::text))::integer, '0'));
create or replace macro books.host_part(part) as if(part[1] <> '[', [part],
    flatten(list_transform(string_split(part[2:-2], ','), lambda r: books.host_range(split_part(r, '-', 1), split_part(r, '-', -1)))));
create or replace macro books.host_term(term) as list_reduce(
    list_transform(regexp_extract_all(term, '\[[^\]]*\]|[^\[]+'), lambda p: books.host_part(p)),
    lambda heads, tails: flatten(list_transform(heads, lambda head: list_transform(tails, lambda tail: head || tail))));
create or replace macro books.hosts(list) as
    flatten(list_transform(regexp_extract_all(list, '(?:[^,\s\[]|\[[^\]]*\])+'), lambda t: books.host_term(t)));
