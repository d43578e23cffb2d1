/** Spells out the controls that would make text read differently from how it runs. */
export function reveal(text: string): string {
  return text.replace(/[\u202a-\u202e\u2066-\u2069]|\r(?!\n)|(?![\t\n\r])\p{Cc}/gu, (control) => {
    return `\\u{${control.charCodeAt(0).toString(16)}}`;
  });
}
