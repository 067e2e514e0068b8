import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.text.MessageFormat;
import java.util.Locale;

/** Prints each line of its input through Formatter or MessageFormat. "!" stands for an exception. */
public class Print {
    public static void main(String[] arguments) throws Exception {
        Object[] values = {"VALUEA", 417, "VALUEB", 2.375};
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            try {
                String printed = arguments[0].equals("Formatter")
                    ? String.format(Locale.US, line, values)
                    : new MessageFormat(line, Locale.US).format(values);
                System.out.println("=" + printed.replace("\n", " "));
            } catch (RuntimeException refused) {
                System.out.println("!");
            }
        }
    }
}
