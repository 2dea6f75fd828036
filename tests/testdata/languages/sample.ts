// interface Commented {}
const text: string = "enum Quoted {}";

export namespace Shop {
  export interface Priced<T> {
    price(of: T): number;
  }
  export abstract class Item {
    @logged
    cost(
      count: number,
    ): number {
      return helper();
    }
    abstract name(): string;
  }
}
type Id = string | number;
enum Colour { Red }
function helper() {}
