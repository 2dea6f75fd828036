package sample;

/** class Commented {} */
public class Sample<T> {
    String text = "void quoted() {}";

    Sample() {}

    @Override
    public <U> int size(U unit)
            throws Exception {
        return helper();
    }

    interface Inner { void run(); }
    enum Kind { ONE }
    record Point(int x) {}
    static int helper() { return 0; }
}
