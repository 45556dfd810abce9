package course;

public class Stack {
    private int size;

    public void push(int value) { size++; }
    public int size() { return size; }
    public void pop() {
        if (size == 0) throw new IllegalStateException();
        size--;
    }
}
