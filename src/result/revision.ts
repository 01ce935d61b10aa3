/** A commit's name, cut short for showing. Any other text stays as it is. */
export const shortName = (revision: string): string => revision.replace(/^([\da-f]{10})[\da-f]{30,54}$/, '$1');
