/** What is wrong with something that the operator typed, as a sentence to show beside it. */
export class InputError extends Error {}
