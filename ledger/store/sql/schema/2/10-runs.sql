-- More of a run's AllocTRES, its WCKey, and what a node offers of shared GPUs.

alter table books.run_labels add column gpu_type text default '';
alter table books.run_labels add column wckey text default '';

alter table books.run_rows add column billing bigint default 0;
alter table books.run_rows add column shards bigint default 0;
alter table books.run_rows add column mps bigint default 0;

alter table books.hardware add column shards bigint default 0;
alter table books.hardware add column mps bigint default 0;
alter table books.hardware add column presence text default ''; -- future or cloud; empty for a normal node
