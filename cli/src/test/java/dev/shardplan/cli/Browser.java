package dev.shardplan.cli;

import static dev.shardplan.algebra.internal.Immutables.mapAll;

import com.fasterxml.jackson.databind.JsonNode;
import dev.shardplan.algebra.InvalidInputException;
import dev.shardplan.algebra.json.Json;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.By;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** Headless Chromium, which tells what a page logged and what it asked for. */
final class Browser implements AutoCloseable {
  private final ChromeDriver driver;

  Browser() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(Programs.find("chromium", "chromium-browser", "google-chrome"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-dev-shm-usage",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--window-size=1400,1000");
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    options.setCapability(
        ChromeOptions.LOGGING_PREFS, Map.of(LogType.BROWSER, "ALL", LogType.PERFORMANCE, "ALL"));
    // Given no driver, Selenium would download one.
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(Programs.find("chromedriver"))
                .build(),
            options);
  }

  /** Opens a file, and gives each message on the console and each request for anything else. */
  List<String> open(Path page) {
    String address = page.toUri().toString();
    driver.get("about:blank");
    log(LogType.BROWSER);
    log(LogType.PERFORMANCE);
    driver.get(address);
    List<String> events = new ArrayList<>(mapAll(log(LogType.BROWSER), line -> "console: " + line));
    for (String line : log(LogType.PERFORMANCE)) {
      JsonNode message = Json.parse(line, InvalidInputException::new).path("message");
      String url = message.at("/params/request/url").asText();
      if (message.path("method").asText().equals("Network.requestWillBeSent")
          && !url.equals(address)
          && !url.startsWith("data:")) {
        events.add("request: " + url);
      }
    }
    return events;
  }

  private List<String> log(String type) {
    return mapAll(driver.manage().logs().get(type).getAll(), LogEntry::getMessage);
  }

  List<WebElement> elements(String selector) {
    return driver.findElements(By.cssSelector(selector));
  }

  /** The text of each element that matches, whether in view or not. */
  List<String> texts(String selector) {
    return evaluate(
        "[...document.querySelectorAll(arguments[0])].map(element => element.textContent)",
        selector);
  }

  /** The items of the array that a JavaScript expression gives. */
  List<String> evaluate(String expression, Object... arguments) {
    return mapAll(
        (List<?>) driver.executeScript("return " + expression, arguments), String::valueOf);
  }

  @Override
  public void close() {
    driver.quit();
  }
}
