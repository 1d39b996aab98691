select format('{} in {} {}: the balance is not the one that the quarter was closed with', group_name, quarter, pool)
from (from books.exact_balances where closed) present 
full join (from books.closed_balances where allocated <> 0 or used <> 0 or adjusted <> 0) fixed using (quarter, group_name, pool)
where (present.allocated, present.used, present.adjusted) is distinct from (fixed.allocated, fixed.used, fixed.adjusted)
