-- The awards file, as it was read with the site file.
alter table books.sites add column awards text default '';

alter table books.associations add column from_time bigint default 0;

-- The dates of the inventories that listed a whole cluster. A node that one lacks has a version that says it is absent.
create table books.inventories (
    since integer not null, until integer not null default 2147483647, cluster text not null, time bigint not null, load integer default 0
);
insert into books.inventories (since, cluster, time) select min(since), cluster, min(from_time) from books.hardware group by cluster;

-- Rows keep the name that their group had. The views that take these tables' names give today's.
create table books.names (since integer not null, until integer not null default 2147483647, former text not null, today text not null);
alter table books.totals rename to total_rows;
alter table books.closed_balances rename to closed_rows;
alter table books.node_use rename to node_use_rows;
alter table books.deliveries rename to delivery_rows;

create table books.group_labels (
    since integer not null, until integer not null default 2147483647, group_name text not null, name text not null, value text not null
);
create table books.leaders (since integer not null, until integer not null default 2147483647, group_name text not null, user_name text not null);

-- Which group pays for a user's jobs under an account.
create table books.memberships (
    since integer not null, until integer not null default 2147483647, cluster text not null, account text not null, user_name text not null,
    from_time bigint not null, until_time bigint not null, group_name text not null
);

-- Dated awards, and what has become of them.
create table books.awards (
    since integer not null, until integer not null default 2147483647, group_name text not null, pool text not null, name text not null,
    from_time bigint not null, until_time bigint not null, amount bigint not null, used bigint not null, expired bigint not null
);

alter table books.refunds add column until integer default 2147483647;

-- The accounts are between commas, one for each association that the reservation was for.
create table books.reservations (
    since integer not null, until integer not null default 2147483647, cluster text not null, name text not null, from_time bigint not null,
    until_time bigint not null, cpus bigint not null, node_list text not null, accounts text not null, load integer default 0
);
