package dev.shardplan.jdbc;

import com.google.common.net.HostAndPort;
import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands between a client and the tests' server, and can fall silent without hanging up. */
final class Relay implements AutoCloseable {
  /** The start of the protocol's message that holds the process id. */
  private static final byte[] BACKEND_KEY = {'K', 0, 0, 0, 12};

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final HostAndPort server = HostAndPort.fromString(Servers.postgresAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final AtomicInteger messagesToServer = new AtomicInteger();
  private volatile int silentSockets;
  private volatile boolean hidesProcesses;

  Relay() throws IOException {
    start(
        () -> {
          while (true) {
            Socket client = listener.accept();
            Socket backend = new Socket(server.getHost(), server.getPort());
            sockets.addAll(List.of(client, backend));
            start(() -> pass(client, backend));
            start(() -> pass(backend, client));
          }
        });
  }

  String address() {
    return listener.getInetAddress().getHostAddress() + ":" + listener.getLocalPort();
  }

  /** As a pooler, which makes up the process id that it tells a client at login. */
  void hideProcesses() {
    hidesProcesses = true;
  }

  /** How often a client has sent something since the last call, which is once for a round trip. */
  int takeRoundTrips() {
    return messagesToServer.getAndSet(0);
  }

  /** As a server that is frozen. */
  void silenceAll() {
    silentSockets = Integer.MAX_VALUE;
  }

  /** As a firewall that has forgotten the connections. */
  void silenceOpenConnections() {
    silentSockets = sockets.size();
  }

  private void pass(Socket from, Socket to) throws IOException {
    byte[] bytes = new byte[8192];
    while (true) {
      int count = from.getInputStream().read(bytes);
      if (sockets.indexOf(from) < silentSockets) {
        return;
      }
      if (count < 0) {
        to.close();
        return;
      }
      if (sockets.indexOf(from) % 2 == 0) {
        messagesToServer.incrementAndGet();
      } else if (hidesProcesses) {
        int key = Bytes.indexOf(Arrays.copyOf(bytes, count), BACKEND_KEY);
        if (key >= 0) {
          bytes[key + BACKEND_KEY.length] ^= 1;
        }
      }
      to.getOutputStream().write(bytes, 0, count);
    }
  }

  private interface Task {
    void run() throws IOException;
  }

  private static void start(Task task) {
    Thread thread =
        new Thread(
            () -> {
              try {
                task.run();
              } catch (IOException closed) {
                // Closing its socket is how a thread is ended.
              }
            });
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
