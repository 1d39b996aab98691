
-- Mail. An attempt gets a row before the message is handed over, and another once the outcome is known.
-- These rows belong to no batch: since is the batch that followed them.
create table books.deliveries (
    since integer not null, number bigint not null, time bigint not null, who text not null,
    kind text not null, quarter text not null, group_name text not null, recipient text not null,
    pool text not null, threshold bigint not null, funds bigint not null, used bigint not null,
    state text not null, detail text not null
);
