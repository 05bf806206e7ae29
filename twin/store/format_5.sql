create table actions (bill_id text not null, acted_on date not null, position integer, text text not null);
create table amendments (rollcall_id text not null, purpose text not null);
create table short_titles (bill_id text not null, titled_on date not null, short_title text not null);
create table committees (committee_id text not null, committee_name text not null, chamber text);
create table committee_members (
    committee_id text not null, bioguide text not null, role text, rank integer, listed_on date not null);
create table leaders (
    bioguide text not null, chamber text, role text not null, starts_on date not null, ends_on date);
create table floor_schedule (
    week_of date not null, item_id text not null, bill_id text, procedure text, description text,
    published_on date not null, removed_on date);

-- Without their cursors, the next update reads these files again and fills the new tables.
delete from cursors where source in ('billstatus', 'legislators') and not gap;
update cursors set mark = 'null' where source in ('billstatus', 'legislators');
