select node_list from (
    select node_list from books.run_rows where since >= $1 and node_list <> ''
    union
    select node_list from books.reservations where since >= $1 and node_list <> ''
    union
    select split_part(unnest(string_split(on_nodes, ';')), '=', 1) from books.charge_rows where since >= $1 and on_nodes <> ''
)
anti join books.host_lists using (node_list)
order by node_list
