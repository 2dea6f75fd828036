// func commented() {}
let text = "class Quoted {}"

protocol Priced {
    func price() -> Int
}

struct Cart: Priced {
    init(size: Int) {}
    func price() -> Int {
        return helper()
    }
    enum Kind { case one }
}
extension Cart {
    func clear() {}
}
func helper() -> Int { 0 }
