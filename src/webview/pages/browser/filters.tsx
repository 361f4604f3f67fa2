import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { andClause } from '../../../jms/selector/build';
import { parseSelector, SelectorError } from '../../../jms/selector/parse';
import type { ListQuery } from '../../protocol/listing';
import { visible } from '../../protocol/visible-text';
import { FilterBox, useFilterText } from '../shared/filter-box';

/** How much of a wrong selector is quoted on either side of the fault. */
const CONTEXT = 40;

interface RefusedSelector {
  selector: string;
  error: SelectorError;
}

/** What the selector and search boxes hold. A selector with an error stays in its box, and is not applied. */
export interface Filters {
  selector: string;
  search: string;
  /** The selector that was refused. It stays on show during the correction, so that the table does not jump. */
  refused: RefusedSelector | undefined;
  editSelector(text: string): void;
  editSearch(text: string): void;
  applySelector(text: string, box?: HTMLInputElement): void;
  applySearch(text: string): void;
  addClause(clause: string): void;
}

export function useFilters(applied: ListQuery, onChange: (changes: Partial<ListQuery>) => void): Filters {
  const [selector, editSelector] = useFilterText(applied.selector);
  const [search, editSearch] = useFilterText(applied.search);
  const [refused, setRefused] = useState<RefusedSelector>();
  const applySelector = (text: string, box?: HTMLInputElement): void => {
    const error = errorIn(text);
    editSelector(text);
    setRefused(error && { selector: text, error });
    if (error) box?.setSelectionRange(error.position, error.position + error.length);
    else onChange({ selector: text });
  };
  return {
    selector,
    search,
    refused,
    editSelector,
    editSearch,
    applySelector,
    applySearch: (text) => onChange({ search: text }),
    addClause: (clause) => applySelector(andClause(selector, clause)),
  };
}

export function FilterBar({ filters }: { filters: Filters }): VNode {
  const { selector, search, refused } = filters;
  return (
    <div class="filters">
      <FilterBox
        label="Selector"
        icon="filter"
        placeholder="Selector, such as region = 'EU' AND JMSPriority > 4"
        code
        text={selector}
        errorId={refused && 'selector-fault'}
        onEdit={filters.editSelector}
        onApply={filters.applySelector}
      />
      <FilterBox
        label="Search"
        icon="search"
        placeholder="Search bodies, headers and properties"
        text={search}
        onEdit={filters.editSearch}
        onApply={filters.applySearch}
      />
      {refused && <Fault {...refused} />}
    </div>
  );
}

function errorIn(selector: string): SelectorError | undefined {
  try {
    parseSelector(selector);
    return undefined;
  } catch (error) {
    if (error instanceof SelectorError) return error;
    throw error;
  }
}

function Fault({ selector, error: { message, position, length } }: RefusedSelector): VNode {
  const text = visible(selector);
  const end = position + length;
  return (
    <div id="selector-fault" class="field-error" role="alert">
      <div class="code ellipsis">
        {position > CONTEXT && '…'}
        {text.slice(Math.max(position - CONTEXT, 0), position)}
        <mark>{text.slice(position, end) || ' '}</mark>
        {text.slice(end, end + CONTEXT)}
      </div>
      {message}
    </div>
  );
}
