// class Commented {};
auto text = R"(void quoted() {})";

namespace shop {
template <typename T>
class Cart : public Base {
  public:
    Cart();
    ~Cart() {}
    const T &top() const { return helper(); }
    bool operator==(const Cart &other);
};

void Cart::clear() {}
}
int helper() {}
