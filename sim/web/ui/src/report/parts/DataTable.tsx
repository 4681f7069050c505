// A table that sorts, searches and shows its rows a page at a time.
import { type ReactElement, type ReactNode, useMemo, useState } from "react";
import { format, type Unit } from "../../shared/format";
import { matcherOf } from "./search";

export interface Column<Row> {
  title: string;
  /** What it is sorted by. Text is also searched, as is a number with no `unit` or `cell`. */
  value: (row: Row) => string | number | null;
  /** Makes it a column of numbers. */
  unit?: Unit;
  cell?: (row: Row) => ReactNode;
  /** What it is sorted by instead. Rows with null come last, whichever way it is sorted. */
  rank?: (row: Row) => number | null;
}

interface Props<Row> {
  label: string;
  rows: Row[];
  columns: Column<Row>[];
  pageSize?: number;
  searchable?: boolean;
  picked?: Row | null;
  onPick?: (row: Row) => void;
}

interface Order {
  column: number;
  falling: boolean;
}

const COLLATOR = new Intl.Collator("en", { numeric: true });

function compare(a: string | number | null, b: string | number | null): number {
  if (typeof a === "string" || typeof b === "string") return COLLATOR.compare(`${a}`, `${b}`);
  return (a ?? -Number.MAX_VALUE) - (b ?? -Number.MAX_VALUE);
}

function search<Row>(rows: Row[], columns: Column<Row>[], query: string, exact: boolean): Row[] {
  const matches = matcherOf(query, exact);
  const textsOf = (row: Row): string[] =>
    columns.flatMap(({ value, unit, cell }) => {
      const own = value(row);
      return typeof own === "string" || (own !== null && !unit && !cell) ? `${own}` : [];
    });
  return query.trim() === "" ? rows : rows.filter((row) => matches(textsOf(row)));
}

function arrange<Row>(rows: Row[], columns: Column<Row>[], order?: Order): Row[] {
  if (order === undefined) return rows;
  const { rank, value } = columns[order.column];
  const [key, sign] = [rank ?? value, order.falling ? -1 : 1];
  const isLast = (row: Row): number => Number(rank?.(row) === null);
  return [...rows].sort((a, b) => isLast(a) - isLast(b) || compare(key(a), key(b)) * sign);
}

function content<Row>({ cell, value, unit }: Column<Row>, row: Row): ReactNode {
  if (cell) return cell(row);
  return unit ? format(unit, value(row) as number | null) : value(row);
}

export function DataTable<Row>(props: Props<Row>): ReactElement {
  const { label, rows, columns, pageSize = 10, picked, onPick } = props;
  const [query, setQuery] = useState("");
  const [exact, setExact] = useState(false);
  const [order, setOrder] = useState<Order>();
  const [wantedPage, setPage] = useState(0);
  const arranged = useMemo(
    () => arrange(search(rows, columns, query, exact), columns, order),
    [rows, columns, query, exact, order],
  );
  const lastPage = Math.max(Math.ceil(arranged.length / pageSize) - 1, 0);
  const page = Math.min(wantedPage, lastPage);
  const shown = arranged.slice(page * pageSize, (page + 1) * pageSize);

  const sortBy = (column: number): void => {
    const falling = order?.column === column ? !order.falling : columns[column].unit !== undefined;
    setOrder({ column, falling });
    setPage(0);
  };

  return (
    <div className="data-table">
      <div className="scrolls">
        <table aria-label={label}>
          <thead>
            <tr>
              {columns.map(({ title, unit }, i) => (
                <th
                  key={i}
                  className={unit && "number"}
                  aria-sort={
                    order?.column === i ? (order.falling ? "descending" : "ascending") : undefined
                  }
                >
                  <button type="button" className="plain" onClick={() => sortBy(i)}>
                    {title}
                  </button>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((row, index) => (
              <tr
                key={index}
                className={onPick && (row === picked ? "pickable picked" : "pickable")}
                onClick={() => onPick?.(row)}
              >
                {columns.map((column, i) => (
                  <td key={i} className={column.unit && "number"}>
                    {i === 0 && onPick ? (
                      <button type="button" className="plain link">
                        {content(column, row)}
                      </button>
                    ) : (
                      content(column, row)
                    )}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length > pageSize && (
        <div className="pager">
          {props.searchable && (
            <>
              <input
                type="search"
                placeholder="Search"
                aria-label={`Search ${label}`}
                value={query}
                onChange={(event) => setQuery(event.target.value)}
              />
              <label
                title={'Whole names only: h1 finds h1:0, but not h10. So does "h1" in quotes.'}
              >
                <input type="checkbox" checked={exact} onChange={() => setExact(!exact)} /> Exact
              </label>
            </>
          )}
          <span className="muted">
            {shown.length > 0 && `${page * pageSize + 1}–${page * pageSize + shown.length} of `}
            {format("count", arranged.length)}
          </span>
          <button
            type="button"
            aria-label="Previous page"
            disabled={page === 0}
            onClick={() => setPage(page - 1)}
          >
            ‹
          </button>
          <button
            type="button"
            aria-label="Next page"
            disabled={page === lastPage}
            onClick={() => setPage(page + 1)}
          >
            ›
          </button>
        </div>
      )}
    </div>
  );
}
