// fun commented() {}
val text = "class Quoted"

interface Priced {
    fun price(): Int
}

class Cart(val size: Int) : Priced {
    override fun price(): Int {
        return helper()
    }
    object Empty
}
fun helper() = 0
