/* function commented() {} */
const text = `class Quoted {}`;

export class Cart extends Base {
  #count = () => 1;
  static async total(a, { b }) {
    function inner() {}
    const local = 1;
    helper();
  }
}

export const double = (x) => x * 2;
exports.legacy = function () {};
Cart.prototype.old = function () {};
function* helper() {}
