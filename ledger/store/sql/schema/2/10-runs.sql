-- More of a run's AllocTRES, its WCKey, and what a node offers of shared GPUs.

alter table books.run_labels add column gpu_type text default '';
alter table books.run_labels add column wckey text default '';

alter table books.run_rows add column billing bigint default 0;
alter table books.run_rows add column shards bigint default 0;
alter table books.run_rows add column mps bigint default 0;

alter table books.hardware add column shards bigint default 0;
alter table books.hardware add column mps bigint default 0;
alter table books.hardware add column presence text default ''; -- future or cloud; empty for a normal node

alter table books.hardware add column threads_per_cpu bigint default 0;

-- What a run held on each of its nodes, as far as a source says, and what was made of that.
alter table books.run_rows add column batch_step text;
alter table books.run_rows add column details text;
alter table books.charge_labels add column evidence text default '';
alter table books.charge_rows add column on_nodes text;
alter table books.node_use add column gpus bigint default 0;

create table books.job_details (
    since integer not null, until integer not null default 2147483647, cluster text not null, job_id_raw text not null,
    submit bigint not null, job_id text not null, shares text not null, load integer default 0
);

-- The names in each host list of the runs and their charges. What a list means never changes, so it has no batch.
create table books.host_lists (node_list text not null, nodes text[] not null);
