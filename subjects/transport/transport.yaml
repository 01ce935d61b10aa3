# The sending side of a connection-oriented transport protocol, after ISO class 2: it opens a connection, numbers its
# data modulo 8, sends only while the peer's credit lasts, and sends again when a timer runs out.
declarations: |
  #define MOST_RETRIES 3
  #define ahead(from, to) (((to) - (from)) & 7)

states: [closed, connecting, open, blocked]

variables:
  size: 0 # the longest segment
  credit: 0 # how many segments may await acknowledgement
  oldest: 0 # the number of the first that does
  pending: 0 # how many do
  retries: 0

inputs:
  ICONreq: { proposed: 16..256 }
  CC: { agreed: 16..256, window: 0..7 }
  IDATreq: { length: 1..256 }
  AK: { expected: 0..7, window: 0..7 }
  T_expired:
  DR:

outputs:
  CR: [size]
  DT: [number]
  ICONconf:
  IDATerr:
  IDISind:

transitions:
  request:
    from: closed
    to: connecting
    input: ICONreq
    do: size = proposed; retries = oldest = pending = 0;
    output: CR(size)
  confirm:
    from: connecting
    to: open
    input: CC
    input-guard: agreed <= size && window > 0
    do: size = agreed; credit = window; retries = 0;
    output: ICONconf
    deadline: 20us
  refuse:
    from: connecting
    to: closed
    input: CC
    input-guard: agreed > size || window == 0
    output: IDISind
  request_again:
    from: connecting
    input: T_expired
    domain-guard: retries < MOST_RETRIES
    do: retries++;
    output: CR(size)
    deadline: { retries == 0: 30us, else: 20us }
  abandon_request:
    from: connecting
    to: closed
    input: T_expired
    domain-guard: retries == MOST_RETRIES
    output: IDISind
    deadline: 20us

  send:
    from: open
    input: IDATreq
    input-guard: length <= size
    domain-guard: pending + 1 < credit
    do: emit_DT((oldest + pending) & 7); pending++;
    deadline: 20us + 50ns * length
  send_last:
    from: open
    to: blocked
    input: IDATreq
    input-guard: length <= size
    domain-guard: pending + 1 == credit
    do: emit_DT((oldest + pending) & 7); pending++;
    deadline: 20us + 50ns * length
  too_long:
    from: open
    input: IDATreq
    input-guard: length > size
    output: IDATerr

  acknowledge:
    from: [open, blocked]
    to: open
    input: AK
    input-guard: ahead(oldest, expected) <= pending && window > pending - ahead(oldest, expected)
    do: pending -= ahead(oldest, expected); oldest = expected; credit = window; retries = 0;
    deadline: { pending <= 2: 20us, else: 30us }
  close_window:
    from: [open, blocked]
    to: blocked
    input: AK
    input-guard: ahead(oldest, expected) <= pending && window <= pending - ahead(oldest, expected)
    do: pending -= ahead(oldest, expected); oldest = expected; credit = window; retries = 0;
    deadline: 30us
  protocol_error:
    from: [open, blocked]
    to: closed
    input: AK
    input-guard: ahead(oldest, expected) > pending
    output: IDISind

  send_again:
    from: [open, blocked]
    input: T_expired
    domain-guard: pending > 0 && retries < MOST_RETRIES
    do: |
      retries++;
      for (int i = 0; i < pending; i++) emit_DT((oldest + i) & 7);
    deadline: 20us + 2us * pending
  abandon_data:
    from: [open, blocked]
    to: closed
    input: T_expired
    domain-guard: pending > 0 && retries == MOST_RETRIES
    output: IDISind
    deadline: 20us
  disconnect:
    from: [connecting, open, blocked]
    to: closed
    input: DR
    output: IDISind
    deadline: 20us

implementation:
  sources: [transport.c]
  declarations: |
    static struct connection connection;
    static const uint8_t payload[256] = {1, 2, 3};

    void network_send(enum unit unit, int value) {
      if (unit == UNIT_CR) emit_CR(value);
      else emit_DT(value);
    }

    void user_notify(enum notice notice) {
      if (notice == NOTICE_CONNECTED) emit_ICONconf();
      else if (notice == NOTICE_TOO_LONG) emit_IDATerr();
      else emit_IDISind();
    }
  inputs:
    ICONreq: transport_connect(&connection, proposed);
    CC: transport_on_confirm(&connection, agreed, window);
    IDATreq: transport_send(&connection, payload, length);
    AK: transport_on_ack(&connection, expected, window);
    T_expired: transport_on_timer(&connection);
    DR: transport_on_disconnect(&connection);
  states:
    closed: connection.phase == CLOSED
    connecting: connection.phase == CONNECTING
    open: connection.phase == ESTABLISHED && connection.in_flight < connection.credit
    blocked: connection.phase == ESTABLISHED && connection.in_flight >= connection.credit
