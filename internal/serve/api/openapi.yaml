openapi: 3.0.3
info:
  title: Idlewell
  version: "1"
  description: >-
    The protocol of one game over HTTP, with accounts and purchases. Amounts are decimal strings, and times are Unix
    milliseconds. Later releases may add fields and codes. A server without --auth asks for no credential, and answers
    only on loopback.
paths:
  /v1/act/{player}:
    parameters: [{$ref: "#/components/parameters/player"}]
    post:
      operationId: act
      summary: Sends a player's action, batch or read.
      security: [{player: []}]
      requestBody: {$ref: "#/components/requestBodies/request"}
      responses:
        "200": {$ref: "#/components/responses/reply"}
        4XX: {$ref: "#/components/responses/refusal"}
        "503": {$ref: "#/components/responses/unavailable"}
  /v1/admin/{player}:
    parameters: [{$ref: "#/components/parameters/player"}]
    post:
      operationId: admin
      summary: Sends the backend's action, batch or read.
      security: [{backend: []}]
      requestBody: {$ref: "#/components/requestBodies/request"}
      responses:
        "200": {$ref: "#/components/responses/reply"}
        4XX: {$ref: "#/components/responses/refusal"}
        "503": {$ref: "#/components/responses/unavailable"}
  /v1/everyone:
    post:
      operationId: everyone
      summary: Sends the backend's request about all players, which is gift, withdraw, gifts or board.
      security: [{backend: []}]
      requestBody: {$ref: "#/components/requestBodies/request"}
      responses:
        "200": {$ref: "#/components/responses/reply"}
        4XX: {$ref: "#/components/responses/refusal"}
        "503": {$ref: "#/components/responses/unavailable"}
  /v1/live/{player}:
    parameters: [{$ref: "#/components/parameters/player"}]
    get:
      operationId: live
      summary: Streams a player's events, ticks and notices from now on.
      security: [{player: []}, {playerInQuery: []}]
      responses:
        "200":
          description: Server-sent events, each with one JSON message as its data. It ends with the token, or at a ban.
          content: {text/event-stream: {schema: {type: string}}}
        4XX: {$ref: "#/components/responses/refusal"}
        "503": {$ref: "#/components/responses/unavailable"}
  /v1/session:
    post:
      operationId: session
      summary: Trades an ID token, a refresh token or a guest's secret for a player's token.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              minProperties: 1
              maxProperties: 1
              additionalProperties: false
              properties:
                id_token: {type: string, description: An OpenID Connect ID token of a configured provider.}
                refresh_token: {type: string}
                secret: {type: string, minLength: 32, maxLength: 256}
      responses:
        "200": {$ref: "#/components/responses/session"}
        4XX: {$ref: "#/components/responses/refusal"}
        "503": {$ref: "#/components/responses/unavailable"}
  /v1/link/{player}:
    parameters: [{$ref: "#/components/parameters/player"}]
    post:
      operationId: link
      summary: Has an account sign in as this player from now on.
      security: [{player: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [id_token]
              additionalProperties: false
              properties:
                id_token: {type: string}
                replace: {type: string, description: "The account's present player, if it is to leave them."}
      responses:
        "200": {$ref: "#/components/responses/session"}
        "409":
          description: The account has another player. Nothing has changed.
          content:
            application/json:
              schema:
                type: object
                required: [error, current, linked]
                properties:
                  error: {$ref: "#/components/schemas/Error"}
                  current: {$ref: "#/components/schemas/Progress"}
                  linked: {$ref: "#/components/schemas/Progress"}
        4XX: {$ref: "#/components/responses/refusal"}
        "503": {$ref: "#/components/responses/unavailable"}
  /v1/purchase/{player}:
    parameters: [{$ref: "#/components/parameters/player"}]
    post:
      operationId: purchase
      summary: Hands in a purchase from a store, which is paid once.
      security: [{player: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [store, token]
              additionalProperties: false
              properties:
                store: {type: string, enum: [apple, google]}
                token: {type: string, description: "Apple's signed transaction, or Google Play's purchase token."}
                product: {type: string, description: The product's id. Google Play needs it.}
                restore: {type: boolean, description: Moves a non-consumable here from another player.}
      responses:
        "200": {$ref: "#/components/responses/reply"}
        4XX: {$ref: "#/components/responses/refusal"}
        "503": {$ref: "#/components/responses/unavailable"}
  /v1/stores/apple:
    post:
      operationId: appleNotification
      summary: Takes an App Store Server Notification of version 2. Its signature is the credential.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [signedPayload], properties: {signedPayload: {type: string}}}
      responses:
        "200": {$ref: "#/components/responses/confirmed"}
        4XX: {$ref: "#/components/responses/refusal"}
        "503": {$ref: "#/components/responses/unavailable"}
  /v1/stores/google:
    post:
      operationId: googleNotification
      summary: Takes a real-time developer notification from a push subscription of Pub/Sub.
      security: [{push: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [message]
              properties: {message: {type: object, properties: {data: {type: string, format: byte}}}}
      responses:
        "200": {$ref: "#/components/responses/confirmed"}
        4XX: {$ref: "#/components/responses/refusal"}
        "503": {$ref: "#/components/responses/unavailable"}
  /v1/stores/admob:
    get:
      operationId: adCallback
      summary: Takes AdMob's callback for a rewarded ad. Its signature is the credential.
      security: []
      parameters:
        - {name: user_id, in: query, schema: {type: string}, description: The player's id.}
        - {name: ad_unit, in: query, required: true, schema: {type: string}}
        - {name: transaction_id, in: query, required: true, schema: {type: string}}
        - {name: signature, in: query, required: true, schema: {type: string}}
        - {name: key_id, in: query, required: true, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/confirmed"}
        4XX: {$ref: "#/components/responses/refusal"}
        "503": {$ref: "#/components/responses/unavailable"}
  /v1/openapi.json:
    get:
      operationId: document
      summary: Gives this document.
      security: []
      responses:
        "200": {description: This document., content: {application/json: {schema: {type: object}}}}
        4XX: {$ref: "#/components/responses/refusal"}
components:
  securitySchemes:
    player: {type: http, scheme: bearer, bearerFormat: JWT, description: The token of the player in the path.}
    playerInQuery: {type: apiKey, in: query, name: access_token, description: "The same, for a browser's EventSource."}
    backend: {type: http, scheme: bearer, description: The text of a backend-<n>.key among the keys.}
    push: {type: http, scheme: bearer, bearerFormat: JWT, description: The ID token that Pub/Sub adds.}
  parameters:
    player: {name: player, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}
  requestBodies:
    request:
      required: true
      content: {application/json: {schema: {$ref: "#/components/schemas/Request"}}}
  responses:
    reply:
      description: It was carried out, now or before.
      content: {application/json: {schema: {$ref: "#/components/schemas/Reply"}}}
    refusal:
      description: It was refused. After 429, send it again.
      content: {application/json: {schema: {$ref: "#/components/schemas/Refusal"}}}
    unavailable:
      description: It may or may not have happened. Send it again, with the same id.
      content: {application/json: {schema: {$ref: "#/components/schemas/Refusal"}}}
    confirmed:
      description: The message is genuine, and need not be sent again. It has an error if the game refused it.
      content:
        application/json: {schema: {type: object, properties: {error: {$ref: "#/components/schemas/Error"}}}}
    session:
      description: The player is signed in.
      content:
        application/json:
          schema:
            type: object
            required: [game, player, token, expires]
            properties:
              game: {$ref: "#/components/schemas/Id"}
              player: {$ref: "#/components/schemas/Id"}
              token: {type: string}
              expires: {$ref: "#/components/schemas/Time"}
              refresh_token: {type: string, description: A guest has none.}
  schemas:
    Id: {type: string, pattern: "^[A-Za-z0-9_-]{1,64}$"}
    Time: {type: integer, format: int64}
    Amount: {type: string, pattern: "^[0-9]+(\\.[0-9]{1,6})?$"}
    Amounts: {type: object, additionalProperties: {$ref: "#/components/schemas/Amount"}}
    Number: {description: "A number, or its text.", oneOf: [{type: string}, {type: number}]}
    Request:
      type: object
      required: [action]
      additionalProperties: false
      properties:
        id: {type: string, maxLength: 128, description: "Makes a retry safe. A grant, an award and a revoke need it."}
        action:
          type: string
          enum: [
            award, ban, batch, board, buy, call, close, collect, finish, forecast, gift, gifts, grant, import, open,
            pause, pin, prestige, redeem, resume, revoke, rules, seat, sell, set, skip, start, state, stop, unban,
            withdraw, write,
          ]
        instance: {$ref: "#/components/schemas/Id"}
        content: {$ref: "#/components/schemas/Id"}
        item: {$ref: "#/components/schemas/Id"}
        count: {$ref: "#/components/schemas/Number"}
        items: {type: object, additionalProperties: {$ref: "#/components/schemas/Number"}}
        duration: {$ref: "#/components/schemas/Number"}
        receipt: {type: string, description: Makes it happen once in the player's life.}
        transaction: {type: string, description: Makes it happen once in the whole game.}
        purchase: {$ref: "#/components/schemas/Purchase"}
        rules: {type: string, description: The hash of the rules that the player saw.}
        reason: {type: string}
        quiet: {type: boolean}
        when: {type: string, enum: [affordable, full, reached]}
        present: {type: boolean}
        actions: {type: array, minItems: 1, maxItems: 100, items: {$ref: "#/components/schemas/Request"}}
        atomic: {type: boolean}
        device: {$ref: "#/components/schemas/Id"}
        since: {type: integer, format: int64}
        cost: {type: object, additionalProperties: {$ref: "#/components/schemas/Number"}}
        version: {type: integer, format: int64, description: It is refused if the player's version is another.}
        name: {$ref: "#/components/schemas/Id"}
        args: {type: object, description: Those of a custom action.}
        data: {$ref: "#/components/schemas/Data"}
        top: {type: integer, minimum: 0, maximum: 100}
        around: {type: integer, minimum: 0, maximum: 25}
        back: {type: integer, minimum: 0}
        group: {type: integer, minimum: 1}
        round: {$ref: "#/components/schemas/Time"}
        prize: {type: object, description: The boards put it on the grant of a prize.}
        save: {type: object, description: "A line of an import, without its player."}
    Data: {type: object, description: "Keys of a player's data. null removes one.", additionalProperties: {nullable: true}}
    Board:
      type: object
      required: [name, round, ends, players, top]
      properties:
        name: {$ref: "#/components/schemas/Id"}
        round: {$ref: "#/components/schemas/Time"}
        ends: {$ref: "#/components/schemas/Time"}
        final: {type: boolean}
        earlier: {type: integer}
        group: {type: integer}
        groups: {type: integer}
        players: {type: integer}
        top: {type: array, items: {$ref: "#/components/schemas/Row"}}
        own: {$ref: "#/components/schemas/Row"}
        around: {type: array, items: {$ref: "#/components/schemas/Row"}}
    Row:
      type: object
      required: [rank, player, score, at]
      properties:
        rank: {type: integer}
        player: {$ref: "#/components/schemas/Id"}
        name: {type: string}
        score: {$ref: "#/components/schemas/Amount"}
        at: {$ref: "#/components/schemas/Time"}
    Gift:
      type: object
      required: [name, instance, items, sent, expires]
      properties:
        name: {$ref: "#/components/schemas/Id"}
        instance: {$ref: "#/components/schemas/Id"}
        items: {$ref: "#/components/schemas/Amounts"}
        reason: {type: string}
        sent: {$ref: "#/components/schemas/Time"}
        expires: {$ref: "#/components/schemas/Time"}
    Purchase:
      type: object
      required: [store, product]
      properties:
        store: {$ref: "#/components/schemas/Id"}
        product: {type: string}
        order: {type: string}
        quantity: {type: integer, minimum: 1, maximum: 1000}
        price: {$ref: "#/components/schemas/Number"}
        currency: {type: string, pattern: "^[A-Z]{3}$"}
        sandbox: {type: boolean}
        ad: {type: boolean}
    Error:
      type: object
      required: [code, message]
      properties:
        code: {type: string, description: Match on this. The message may change.}
        message: {type: string}
        missing: {$ref: "#/components/schemas/Amounts"}
        index: {type: integer}
    Refusal:
      type: object
      required: [error]
      properties: {id: {type: string}, error: {$ref: "#/components/schemas/Error"}}
    Events:
      type: array
      items:
        type: object
        description: The protocol's manual has the other fields.
        required: [type, version, at]
        properties:
          type: {type: string}
          version: {type: integer, format: int64}
          at: {$ref: "#/components/schemas/Time"}
          instance: {$ref: "#/components/schemas/Id"}
          item: {$ref: "#/components/schemas/Id"}
          spent: {$ref: "#/components/schemas/Amounts"}
          gained: {$ref: "#/components/schemas/Amounts"}
          transaction: {type: string}
          purchase: {$ref: "#/components/schemas/Purchase"}
    State:
      type: object
      description: With since, it is a JSON merge patch. The protocol's manual has the fields of an instance.
      properties:
        player: {$ref: "#/components/schemas/Id"}
        version: {type: integer, format: int64}
        at: {$ref: "#/components/schemas/Time"}
        rules: {type: string}
        balances: {type: object}
        instances: {type: object}
        banned: {type: boolean, nullable: true}
        data: {type: object, nullable: true}
        experiment: {type: string, nullable: true}
        variant: {type: string, nullable: true}
        since: {type: integer, format: int64}
    Progress:
      type: object
      required: [player]
      properties: {player: {$ref: "#/components/schemas/Id"}, state: {$ref: "#/components/schemas/State"}}
    Reply:
      type: object
      properties:
        id: {type: string}
        error: {$ref: "#/components/schemas/Error"}
        events: {$ref: "#/components/schemas/Events"}
        state: {$ref: "#/components/schemas/State"}
        results:
          type: array
          items:
            type: object
            properties:
              events: {$ref: "#/components/schemas/Events"}
              error: {$ref: "#/components/schemas/Error"}
              duplicate: {type: boolean}
        duplicate: {type: boolean}
        rules: {type: string}
        game: {type: object}
        forecast:
          type: object
          properties: {when: {type: string}, at: {type: integer, format: int64, nullable: true}}
        board: {$ref: "#/components/schemas/Board"}
        gifts: {type: array, items: {$ref: "#/components/schemas/Gift"}}
