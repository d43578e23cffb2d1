/** Where on the page the user is. It lives in the address, so that Back works. */
export interface Place {
  view?: string;
  domain?: string;
  tag?: string;
  note?: string;
  line?: string;
  /** A heading or a block of the note, as a link names it. */
  anchor?: string;
}

export function parsePlace(path: string): Place {
  return Object.fromEntries(new URLSearchParams(path));
}

export function hrefOf(place: Place): string {
  return `#/notes/${new URLSearchParams(Object.entries(place).filter(([, value]) => value !== undefined))}`;
}

/** The address of a note, or of none, with the same list beside it. */
export function beside({ view, domain, tag }: Place, note?: string, spot?: Pick<Place, "line" | "anchor">): string {
  return hrefOf({ view, domain, tag, note, ...spot });
}
