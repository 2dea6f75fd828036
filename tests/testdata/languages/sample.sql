-- create table commented (id int);
create table shop.carts (
  id int primary key,
  note text default 'create view quoted as select 1'
);
create index by_note on shop.carts (note);
create function helper(x int) returns int as $$ select 1 $$ language sql;
create view totals as
  select helper(id) from shop.carts;
