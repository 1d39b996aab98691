select format('the transfer in batch {} sums to {:.4f}, not to zero', since, books.hours(sum(amount)))
from books.entries where kind = 'transfer' group by since having sum(amount) <> 0
