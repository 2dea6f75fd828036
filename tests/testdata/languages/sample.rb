# def commented; end
TEXT = "def quoted; end"

module Shop
  class Cart < Base
    def total(unit, rounded: true)
      helper(1)
    end

    def self.empty?
    end

    def size=(value); end
  end
end
def helper(x); end
