// function Commented() {}
export function List<T>({ items }: Props<T>) {
  const Row = (item: T) => <li>function quoted() {"{}"}</li>;
  return <ul>{helper()}</ul>;
}
function helper() {}
