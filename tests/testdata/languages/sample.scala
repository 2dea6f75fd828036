// def commented() = 1
trait Priced {
  def price: Int
}

object Shop {
  val text = "class Quoted"
  case class Cart(size: Int) extends Priced {
    def price: Int = {
      helper()
    }
  }
  def helper() = 0
}
