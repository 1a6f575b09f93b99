package dev.shardplan.jdbc;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Stands between a client and the tests' server, and can fall silent without hanging up. */
final class Relay implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final HostAndPort server = HostAndPort.fromString(Servers.postgresAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private volatile int silentSockets;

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
