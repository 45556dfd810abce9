package course;

public class RefSizes {
    public static int after(int pushes) { return pushes; }
}
