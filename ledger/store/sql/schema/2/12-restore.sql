
-- The balances of quarters that were closed in books which a restore then replaced.
create table books.lost_closings (
    quarter text not null, group_name text not null, pool text not null,
    allocated bigint not null, used bigint not null, adjusted bigint not null
);
