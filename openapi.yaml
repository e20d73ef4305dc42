openapi: "3.1.0"
info:
  title: Seedbed
  version: "1"
  description: "A JSON API made from seed files."
paths:
  /v1:
    get:
      operationId: collections
      summary: "List the collections"
      responses:
        "200":
          description: "The answer."
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [name, count, readOnly]
                  properties:
                    name:
                      type: string
                    count:
                      type: integer
                    readOnly:
                      type: boolean
                    private:
                      type: boolean
                    personal:
                      type: boolean
                    url:
                      type: string
        default:
          $ref: "#/components/responses/Problem"
  /v1/_seed:
    post:
      operationId: seed
      summary: "Apply the seed files"
      security:
        - token: []
      parameters:
        - name: dry-run
          in: query
          description: "Only say what would change."
          schema:
            type: boolean
        - name: reset
          in: query
          description: "Discard all edits. Needs --allow-reset."
          schema:
            type: boolean
        - name: dataset
          in: query
          description: "The dataset to reset to."
          schema:
            type: string
      responses:
        "200":
          description: "The plan."
          content:
            application/json:
              schema:
                type: object
        default:
          $ref: "#/components/responses/Problem"
  /healthz:
    get:
      operationId: health
      summary: "Whether the server is alive"
      responses:
        "200":
          description: "The answer."
          content:
            application/json:
              schema:
                type: object
        default:
          $ref: "#/components/responses/Problem"
  /readyz:
    get:
      operationId: readiness
      summary: "Whether the server takes requests"
      responses:
        "200":
          description: "The answer."
          content:
            application/json:
              schema:
                type: object
        default:
          $ref: "#/components/responses/Problem"
  /metrics:
    get:
      operationId: metrics
      summary: "Prometheus metrics"
      security:
        - token: []
      responses:
        "200":
          description: "The answer."
          content:
            text/plain:
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
  /v1/countries:
    get:
      operationId: listCountries
      summary: "List countries"
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Sort"
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/Suggest"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/GroupBy"
        - $ref: "#/components/parameters/Aggregate"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
        - $ref: "#/components/parameters/Count"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IfNoneMatch"
        - name: id
          in: query
          schema:
            type: string
        - name: name
          in: query
          schema:
            type: string
        - name: continent
          in: query
          schema:
            type: string
      responses:
        "200":
          description: "The matches; with group-by or aggregate their groups; or with fields their parts."
          content:
            application/json:
              schema:
                anyOf:
                  - type: array
                    items:
                      $ref: "#/components/schemas/Countries"
                  - type: array
                    items:
                      $ref: "#/components/schemas/Group"
                  - type: array
                    items:
                      type: object
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
            Link:
              description: "The next page, if more follow."
              schema:
                type: string
            X-Total-Count:
              description: "The number of matches, with count=true."
              schema:
                type: integer
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
    post:
      operationId: createCountries
      summary: "Create one record, or all of an array"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/OnConflict"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf:
                - $ref: "#/components/schemas/CountriesInput"
                - type: array
                  items:
                    $ref: "#/components/schemas/CountriesInput"
      responses:
        "200":
          description: "What was stored."
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/Countries"
                  - type: array
                    items:
                      $ref: "#/components/schemas/Countries"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "201":
          description: "What was stored."
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/Countries"
                  - type: array
                    items:
                      $ref: "#/components/schemas/Countries"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    patch:
      operationId: bulkUpdateCountries
      summary: "Apply a JSON Merge Patch to every match. With no filter, it needs If-Match: *."
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
        - name: id
          in: query
          schema:
            type: string
        - name: name
          in: query
          schema:
            type: string
        - name: continent
          in: query
          schema:
            type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/CountriesPatch"
      responses:
        "200":
          $ref: "#/components/responses/Count"
        default:
          $ref: "#/components/responses/Problem"
    delete:
      operationId: bulkDeleteCountries
      summary: "Delete every match. With no filter, it needs If-Match: *."
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
        - name: id
          in: query
          schema:
            type: string
        - name: name
          in: query
          schema:
            type: string
        - name: continent
          in: query
          schema:
            type: string
      responses:
        "200":
          $ref: "#/components/responses/Count"
        default:
          $ref: "#/components/responses/Problem"
  "/v1/countries/{id}":
    parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
    get:
      operationId: getCountries
      summary: "Get one of countries"
      parameters:
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Countries"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
    put:
      operationId: replaceCountries
      summary: "Replace or create a record"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/CountriesInput"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Countries"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "201":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Countries"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    patch:
      operationId: updateCountries
      summary: "Apply a JSON Merge Patch"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/CountriesPatch"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Countries"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    delete:
      operationId: deleteCountries
      summary: "Delete a record and its children"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204":
          description: "Deleted."
        default:
          $ref: "#/components/responses/Problem"
  /v1/_changes/countries:
    get:
      operationId: getCountriesChanges
      summary: "Get the changes to countries"
      parameters:
        - $ref: "#/components/parameters/Since"
        - $ref: "#/components/parameters/Wait"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Translate"
        - name: id
          in: query
          schema:
            type: string
        - name: name
          in: query
          schema:
            type: string
        - name: continent
          in: query
          schema:
            type: string
      responses:
        "200":
          description: "A page of changes."
          content:
            application/json:
              schema:
                type: object
                required: [upserts, deletes, next, more]
                properties:
                  upserts:
                    type: array
                    items:
                      $ref: "#/components/schemas/Countries"
                  deletes:
                    type: array
                    items:
                      anyOf:
                        - type: string
                        - type: integer
                  next:
                    type: string
                  more:
                    type: boolean
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
    post:
      operationId: pushCountriesChanges
      summary: "Merge a device's changes into countries"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Push"
      responses:
        "200":
          description: "One result for each change, in order."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PushResults"
        default:
          $ref: "#/components/responses/Problem"
  /v1/_snapshots/countries:
    get:
      operationId: getCountriesSnapshot
      summary: "Download countries as a SQLite file"
      parameters:
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: "A SQLite file."
          content:
            "application/vnd.sqlite3":
              schema: {}
        "206":
          description: "A SQLite file."
          content:
            "application/vnd.sqlite3":
              schema: {}
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
  /v1/_fields/countries:
    get:
      operationId: describeCountries
      summary: "Describe the fields of countries"
      responses:
        "200":
          description: "Its fields, languages and children."
          content:
            application/json:
              schema:
                type: object
        default:
          $ref: "#/components/responses/Problem"
  /v1/users:
    get:
      operationId: listUsers
      summary: "List users"
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Sort"
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/Suggest"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/GroupBy"
        - $ref: "#/components/parameters/Aggregate"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
        - $ref: "#/components/parameters/Count"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IfNoneMatch"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
      responses:
        "200":
          description: "The matches; with group-by or aggregate their groups; or with fields their parts."
          content:
            application/json:
              schema:
                anyOf:
                  - type: array
                    items:
                      $ref: "#/components/schemas/Users"
                  - type: array
                    items:
                      $ref: "#/components/schemas/Group"
                  - type: array
                    items:
                      type: object
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
            Link:
              description: "The next page, if more follow."
              schema:
                type: string
            X-Total-Count:
              description: "The number of matches, with count=true."
              schema:
                type: integer
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
  "/v1/users/{id}":
    parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
    get:
      operationId: getUsers
      summary: "Get one of users"
      parameters:
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Users"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
  /v1/_changes/users:
    get:
      operationId: getUsersChanges
      summary: "Get the changes to users"
      parameters:
        - $ref: "#/components/parameters/Since"
        - $ref: "#/components/parameters/Wait"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Translate"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
      responses:
        "200":
          description: "A page of changes."
          content:
            application/json:
              schema:
                type: object
                required: [upserts, deletes, next, more]
                properties:
                  upserts:
                    type: array
                    items:
                      $ref: "#/components/schemas/Users"
                  deletes:
                    type: array
                    items:
                      anyOf:
                        - type: string
                        - type: integer
                  next:
                    type: string
                  more:
                    type: boolean
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
  /v1/_snapshots/users:
    get:
      operationId: getUsersSnapshot
      summary: "Download users as a SQLite file"
      parameters:
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: "A SQLite file."
          content:
            "application/vnd.sqlite3":
              schema: {}
        "206":
          description: "A SQLite file."
          content:
            "application/vnd.sqlite3":
              schema: {}
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
  /v1/_fields/users:
    get:
      operationId: describeUsers
      summary: "Describe the fields of users"
      responses:
        "200":
          description: "Its fields, languages and children."
          content:
            application/json:
              schema:
                type: object
        default:
          $ref: "#/components/responses/Problem"
  /v1/prayer-lists:
    get:
      operationId: listPrayerLists
      summary: "List prayer-lists"
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Sort"
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/Suggest"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/GroupBy"
        - $ref: "#/components/parameters/Aggregate"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
        - $ref: "#/components/parameters/Count"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IfNoneMatch"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: weekdays__contains
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          description: "The matches; with group-by or aggregate their groups; or with fields their parts."
          content:
            application/json:
              schema:
                anyOf:
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerLists"
                  - type: array
                    items:
                      $ref: "#/components/schemas/Group"
                  - type: array
                    items:
                      type: object
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
            Link:
              description: "The next page, if more follow."
              schema:
                type: string
            X-Total-Count:
              description: "The number of matches, with count=true."
              schema:
                type: integer
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
    post:
      operationId: createPrayerLists
      summary: "Create one record, or all of an array"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/OnConflict"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf:
                - $ref: "#/components/schemas/PrayerListsInput"
                - type: array
                  items:
                    $ref: "#/components/schemas/PrayerListsInput"
      responses:
        "200":
          description: "What was stored."
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/PrayerLists"
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerLists"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "201":
          description: "What was stored."
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/PrayerLists"
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerLists"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    patch:
      operationId: bulkUpdatePrayerLists
      summary: "Apply a JSON Merge Patch to every match. With no filter, it needs If-Match: *."
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: weekdays__contains
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsPatch"
      responses:
        "200":
          $ref: "#/components/responses/Count"
        default:
          $ref: "#/components/responses/Problem"
    delete:
      operationId: bulkDeletePrayerLists
      summary: "Delete every match. With no filter, it needs If-Match: *."
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: weekdays__contains
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          $ref: "#/components/responses/Count"
        default:
          $ref: "#/components/responses/Problem"
  "/v1/prayer-lists/{id}":
    parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
    get:
      operationId: getPrayerLists
      summary: "Get one of prayer-lists"
      parameters:
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerLists"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
    put:
      operationId: replacePrayerLists
      summary: "Replace or create a record"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsInput"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerLists"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "201":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerLists"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    patch:
      operationId: updatePrayerLists
      summary: "Apply a JSON Merge Patch"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsPatch"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerLists"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    delete:
      operationId: deletePrayerLists
      summary: "Delete a record and its children"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204":
          description: "Deleted."
        default:
          $ref: "#/components/responses/Problem"
  "/v1/prayer-lists/{id}/subjects":
    parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
    get:
      operationId: listPrayerListsSubjects
      summary: "List subjects"
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Sort"
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/Suggest"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/GroupBy"
        - $ref: "#/components/parameters/Aggregate"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
        - $ref: "#/components/parameters/Count"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IfNoneMatch"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          description: "The matches; with group-by or aggregate their groups; or with fields their parts."
          content:
            application/json:
              schema:
                anyOf:
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerListsSubjects"
                  - type: array
                    items:
                      $ref: "#/components/schemas/Group"
                  - type: array
                    items:
                      type: object
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
            Link:
              description: "The next page, if more follow."
              schema:
                type: string
            X-Total-Count:
              description: "The number of matches, with count=true."
              schema:
                type: integer
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
    post:
      operationId: createPrayerListsSubjects
      summary: "Create one record, or all of an array"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/OnConflict"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf:
                - $ref: "#/components/schemas/PrayerListsSubjectsInput"
                - type: array
                  items:
                    $ref: "#/components/schemas/PrayerListsSubjectsInput"
      responses:
        "200":
          description: "What was stored."
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/PrayerListsSubjects"
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerListsSubjects"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "201":
          description: "What was stored."
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/PrayerListsSubjects"
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerListsSubjects"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    patch:
      operationId: bulkUpdatePrayerListsSubjects
      summary: "Apply a JSON Merge Patch to every match. With no filter, it needs If-Match: *."
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsSubjectsPatch"
      responses:
        "200":
          $ref: "#/components/responses/Count"
        default:
          $ref: "#/components/responses/Problem"
    delete:
      operationId: bulkDeletePrayerListsSubjects
      summary: "Delete every match. With no filter, it needs If-Match: *."
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          $ref: "#/components/responses/Count"
        default:
          $ref: "#/components/responses/Problem"
  "/v1/prayer-lists/{id}/subjects/{id2}":
    parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: id2
        in: path
        required: true
        schema:
          type: integer
    get:
      operationId: getPrayerListsSubjects
      summary: "Get one of subjects"
      parameters:
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerListsSubjects"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
    put:
      operationId: replacePrayerListsSubjects
      summary: "Replace or create a record"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsSubjectsInput"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerListsSubjects"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "201":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerListsSubjects"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    patch:
      operationId: updatePrayerListsSubjects
      summary: "Apply a JSON Merge Patch"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsSubjectsPatch"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerListsSubjects"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    delete:
      operationId: deletePrayerListsSubjects
      summary: "Delete a record and its children"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204":
          description: "Deleted."
        default:
          $ref: "#/components/responses/Problem"
  "/v1/prayer-lists/{id}/subjects/{id2}/prayers":
    parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: id2
        in: path
        required: true
        schema:
          type: integer
    get:
      operationId: listPrayerListsSubjectsPrayers
      summary: "List prayers"
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Sort"
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/Suggest"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/GroupBy"
        - $ref: "#/components/parameters/Aggregate"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
        - $ref: "#/components/parameters/Count"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IfNoneMatch"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: details
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          description: "The matches; with group-by or aggregate their groups; or with fields their parts."
          content:
            application/json:
              schema:
                anyOf:
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
                  - type: array
                    items:
                      $ref: "#/components/schemas/Group"
                  - type: array
                    items:
                      type: object
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
            Link:
              description: "The next page, if more follow."
              schema:
                type: string
            X-Total-Count:
              description: "The number of matches, with count=true."
              schema:
                type: integer
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
    post:
      operationId: createPrayerListsSubjectsPrayers
      summary: "Create one record, or all of an array"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/OnConflict"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf:
                - $ref: "#/components/schemas/PrayerListsSubjectsPrayersInput"
                - type: array
                  items:
                    $ref: "#/components/schemas/PrayerListsSubjectsPrayersInput"
      responses:
        "200":
          description: "What was stored."
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "201":
          description: "What was stored."
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    patch:
      operationId: bulkUpdatePrayerListsSubjectsPrayers
      summary: "Apply a JSON Merge Patch to every match. With no filter, it needs If-Match: *."
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: details
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsSubjectsPrayersPatch"
      responses:
        "200":
          $ref: "#/components/responses/Count"
        default:
          $ref: "#/components/responses/Problem"
    delete:
      operationId: bulkDeletePrayerListsSubjectsPrayers
      summary: "Delete every match. With no filter, it needs If-Match: *."
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: details
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          $ref: "#/components/responses/Count"
        default:
          $ref: "#/components/responses/Problem"
  "/v1/prayer-lists/{id}/subjects/{id2}/prayers/{id3}":
    parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: id2
        in: path
        required: true
        schema:
          type: integer
      - name: id3
        in: path
        required: true
        schema:
          type: integer
    get:
      operationId: getPrayerListsSubjectsPrayers
      summary: "Get one of prayers"
      parameters:
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
    put:
      operationId: replacePrayerListsSubjectsPrayers
      summary: "Replace or create a record"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsSubjectsPrayersInput"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "201":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    patch:
      operationId: updatePrayerListsSubjectsPrayers
      summary: "Apply a JSON Merge Patch"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsSubjectsPrayersPatch"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    delete:
      operationId: deletePrayerListsSubjectsPrayers
      summary: "Delete a record and its children"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204":
          description: "Deleted."
        default:
          $ref: "#/components/responses/Problem"
  /v1/_changes/prayer-lists:
    get:
      operationId: getPrayerListsChanges
      summary: "Get the changes to prayer-lists"
      parameters:
        - $ref: "#/components/parameters/Since"
        - $ref: "#/components/parameters/Wait"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Translate"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: weekdays__contains
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          description: "A page of changes."
          content:
            application/json:
              schema:
                type: object
                required: [upserts, deletes, next, more]
                properties:
                  upserts:
                    type: array
                    items:
                      $ref: "#/components/schemas/PrayerLists"
                  deletes:
                    type: array
                    items:
                      anyOf:
                        - type: string
                        - type: integer
                  next:
                    type: string
                  more:
                    type: boolean
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
    post:
      operationId: pushPrayerListsChanges
      summary: "Merge a device's changes into prayer-lists"
      security:
        - token: []
      parameters:
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Push"
      responses:
        "200":
          description: "One result for each change, in order."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PushResults"
        default:
          $ref: "#/components/responses/Problem"
  /v1/_snapshots/prayer-lists:
    get:
      operationId: getPrayerListsSnapshot
      summary: "Download prayer-lists as a SQLite file"
      parameters:
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: "A SQLite file."
          content:
            "application/vnd.sqlite3":
              schema: {}
        "206":
          description: "A SQLite file."
          content:
            "application/vnd.sqlite3":
              schema: {}
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
  /v1/_fields/prayer-lists:
    get:
      operationId: describePrayerLists
      summary: "Describe the fields of prayer-lists"
      responses:
        "200":
          description: "Its fields, languages and children."
          content:
            application/json:
              schema:
                type: object
        default:
          $ref: "#/components/responses/Problem"
  /v1/me/prayer-lists:
    get:
      operationId: listMyPrayerLists
      summary: "List prayer-lists"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Sort"
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/Suggest"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/GroupBy"
        - $ref: "#/components/parameters/Aggregate"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
        - $ref: "#/components/parameters/Count"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IfNoneMatch"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: weekdays__contains
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          description: "The matches; with group-by or aggregate their groups; or with fields their parts."
          content:
            application/json:
              schema:
                anyOf:
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerLists"
                  - type: array
                    items:
                      $ref: "#/components/schemas/Group"
                  - type: array
                    items:
                      type: object
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
            Link:
              description: "The next page, if more follow."
              schema:
                type: string
            X-Total-Count:
              description: "The number of matches, with count=true."
              schema:
                type: integer
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
    post:
      operationId: createMyPrayerLists
      summary: "Create one record, or all of an array"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/OnConflict"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf:
                - $ref: "#/components/schemas/PrayerListsInput"
                - type: array
                  items:
                    $ref: "#/components/schemas/PrayerListsInput"
      responses:
        "200":
          description: "What was stored."
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/PrayerLists"
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerLists"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "201":
          description: "What was stored."
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/PrayerLists"
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerLists"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    patch:
      operationId: bulkUpdateMyPrayerLists
      summary: "Apply a JSON Merge Patch to every match. With no filter, it needs If-Match: *."
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: weekdays__contains
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsPatch"
      responses:
        "200":
          $ref: "#/components/responses/Count"
        default:
          $ref: "#/components/responses/Problem"
    delete:
      operationId: bulkDeleteMyPrayerLists
      summary: "Delete every match. With no filter, it needs If-Match: *."
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: weekdays__contains
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          $ref: "#/components/responses/Count"
        default:
          $ref: "#/components/responses/Problem"
  "/v1/me/prayer-lists/{id}":
    parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
    get:
      operationId: getMyPrayerLists
      summary: "Get one of prayer-lists"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerLists"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
    put:
      operationId: replaceMyPrayerLists
      summary: "Replace or create a record"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsInput"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerLists"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "201":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerLists"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    patch:
      operationId: updateMyPrayerLists
      summary: "Apply a JSON Merge Patch"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsPatch"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerLists"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    delete:
      operationId: deleteMyPrayerLists
      summary: "Delete a record and its children"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204":
          description: "Deleted."
        default:
          $ref: "#/components/responses/Problem"
  "/v1/me/prayer-lists/{id}/subjects":
    parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
    get:
      operationId: listMyPrayerListsSubjects
      summary: "List subjects"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Sort"
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/Suggest"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/GroupBy"
        - $ref: "#/components/parameters/Aggregate"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
        - $ref: "#/components/parameters/Count"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IfNoneMatch"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          description: "The matches; with group-by or aggregate their groups; or with fields their parts."
          content:
            application/json:
              schema:
                anyOf:
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerListsSubjects"
                  - type: array
                    items:
                      $ref: "#/components/schemas/Group"
                  - type: array
                    items:
                      type: object
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
            Link:
              description: "The next page, if more follow."
              schema:
                type: string
            X-Total-Count:
              description: "The number of matches, with count=true."
              schema:
                type: integer
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
    post:
      operationId: createMyPrayerListsSubjects
      summary: "Create one record, or all of an array"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/OnConflict"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf:
                - $ref: "#/components/schemas/PrayerListsSubjectsInput"
                - type: array
                  items:
                    $ref: "#/components/schemas/PrayerListsSubjectsInput"
      responses:
        "200":
          description: "What was stored."
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/PrayerListsSubjects"
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerListsSubjects"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "201":
          description: "What was stored."
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/PrayerListsSubjects"
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerListsSubjects"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    patch:
      operationId: bulkUpdateMyPrayerListsSubjects
      summary: "Apply a JSON Merge Patch to every match. With no filter, it needs If-Match: *."
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsSubjectsPatch"
      responses:
        "200":
          $ref: "#/components/responses/Count"
        default:
          $ref: "#/components/responses/Problem"
    delete:
      operationId: bulkDeleteMyPrayerListsSubjects
      summary: "Delete every match. With no filter, it needs If-Match: *."
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          $ref: "#/components/responses/Count"
        default:
          $ref: "#/components/responses/Problem"
  "/v1/me/prayer-lists/{id}/subjects/{id2}":
    parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: id2
        in: path
        required: true
        schema:
          type: integer
    get:
      operationId: getMyPrayerListsSubjects
      summary: "Get one of subjects"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerListsSubjects"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
    put:
      operationId: replaceMyPrayerListsSubjects
      summary: "Replace or create a record"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsSubjectsInput"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerListsSubjects"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "201":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerListsSubjects"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    patch:
      operationId: updateMyPrayerListsSubjects
      summary: "Apply a JSON Merge Patch"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsSubjectsPatch"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerListsSubjects"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    delete:
      operationId: deleteMyPrayerListsSubjects
      summary: "Delete a record and its children"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204":
          description: "Deleted."
        default:
          $ref: "#/components/responses/Problem"
  "/v1/me/prayer-lists/{id}/subjects/{id2}/prayers":
    parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: id2
        in: path
        required: true
        schema:
          type: integer
    get:
      operationId: listMyPrayerListsSubjectsPrayers
      summary: "List prayers"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Sort"
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/Suggest"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/GroupBy"
        - $ref: "#/components/parameters/Aggregate"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
        - $ref: "#/components/parameters/Count"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IfNoneMatch"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: details
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          description: "The matches; with group-by or aggregate their groups; or with fields their parts."
          content:
            application/json:
              schema:
                anyOf:
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
                  - type: array
                    items:
                      $ref: "#/components/schemas/Group"
                  - type: array
                    items:
                      type: object
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
            Link:
              description: "The next page, if more follow."
              schema:
                type: string
            X-Total-Count:
              description: "The number of matches, with count=true."
              schema:
                type: integer
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
    post:
      operationId: createMyPrayerListsSubjectsPrayers
      summary: "Create one record, or all of an array"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/OnConflict"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf:
                - $ref: "#/components/schemas/PrayerListsSubjectsPrayersInput"
                - type: array
                  items:
                    $ref: "#/components/schemas/PrayerListsSubjectsPrayersInput"
      responses:
        "200":
          description: "What was stored."
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "201":
          description: "What was stored."
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
                  - type: array
                    items:
                      $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    patch:
      operationId: bulkUpdateMyPrayerListsSubjectsPrayers
      summary: "Apply a JSON Merge Patch to every match. With no filter, it needs If-Match: *."
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: details
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsSubjectsPrayersPatch"
      responses:
        "200":
          $ref: "#/components/responses/Count"
        default:
          $ref: "#/components/responses/Problem"
    delete:
      operationId: bulkDeleteMyPrayerListsSubjectsPrayers
      summary: "Delete every match. With no filter, it needs If-Match: *."
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/DryRun"
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: details
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          $ref: "#/components/responses/Count"
        default:
          $ref: "#/components/responses/Problem"
  "/v1/me/prayer-lists/{id}/subjects/{id2}/prayers/{id3}":
    parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: id2
        in: path
        required: true
        schema:
          type: integer
      - name: id3
        in: path
        required: true
        schema:
          type: integer
    get:
      operationId: getMyPrayerListsSubjectsPrayers
      summary: "Get one of prayers"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/IfNoneMatch"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
    put:
      operationId: replaceMyPrayerListsSubjectsPrayers
      summary: "Replace or create a record"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsSubjectsPrayersInput"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        "201":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    patch:
      operationId: updateMyPrayerListsSubjectsPrayers
      summary: "Apply a JSON Merge Patch"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/PrayerListsSubjectsPrayersPatch"
      responses:
        "200":
          description: "The stored record."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
        default:
          $ref: "#/components/responses/Problem"
    delete:
      operationId: deleteMyPrayerListsSubjectsPrayers
      summary: "Delete a record and its children"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/IfMatch"
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204":
          description: "Deleted."
        default:
          $ref: "#/components/responses/Problem"
  /v1/me/_changes/prayer-lists:
    get:
      operationId: getMyPrayerListsChanges
      summary: "Get the changes to prayer-lists"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/Since"
        - $ref: "#/components/parameters/Wait"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Translate"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: weekdays__contains
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          description: "A page of changes."
          content:
            application/json:
              schema:
                type: object
                required: [upserts, deletes, next, more]
                properties:
                  upserts:
                    type: array
                    items:
                      $ref: "#/components/schemas/PrayerLists"
                  deletes:
                    type: array
                    items:
                      anyOf:
                        - type: string
                        - type: integer
                  next:
                    type: string
                  more:
                    type: boolean
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
    post:
      operationId: pushMyPrayerListsChanges
      summary: "Merge a device's changes into prayer-lists"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/After"
        - $ref: "#/components/parameters/IdempotencyKey"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Push"
      responses:
        "200":
          description: "One result for each change, in order."
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PushResults"
        default:
          $ref: "#/components/responses/Problem"
  /v1/me:
    delete:
      operationId: eraseMe
      summary: "Erase all that is stored for the person"
      security:
        - person: []
      responses:
        "204":
          description: "Erased."
        default:
          $ref: "#/components/responses/Problem"
  "/v1/countries.csv":
    get:
      operationId: exportCountries
      summary: "List countries as CSV"
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Sort"
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/Suggest"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/GroupBy"
        - $ref: "#/components/parameters/Aggregate"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
        - $ref: "#/components/parameters/Count"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IfNoneMatch"
        - name: id
          in: query
          schema:
            type: string
        - name: name
          in: query
          schema:
            type: string
        - name: continent
          in: query
          schema:
            type: string
      responses:
        "200":
          description: "The matches, under a row of headings."
          content:
            text/csv:
              schema:
                type: string
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
            Link:
              description: "The next page, if more follow."
              schema:
                type: string
            X-Total-Count:
              description: "The number of matches, with count=true."
              schema:
                type: integer
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
  "/v1/users.csv":
    get:
      operationId: exportUsers
      summary: "List users as CSV"
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Sort"
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/Suggest"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/GroupBy"
        - $ref: "#/components/parameters/Aggregate"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
        - $ref: "#/components/parameters/Count"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IfNoneMatch"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
      responses:
        "200":
          description: "The matches, under a row of headings."
          content:
            text/csv:
              schema:
                type: string
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
            Link:
              description: "The next page, if more follow."
              schema:
                type: string
            X-Total-Count:
              description: "The number of matches, with count=true."
              schema:
                type: integer
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
  "/v1/prayer-lists.csv":
    get:
      operationId: exportPrayerLists
      summary: "List prayer-lists as CSV"
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Sort"
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/Suggest"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/GroupBy"
        - $ref: "#/components/parameters/Aggregate"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
        - $ref: "#/components/parameters/Count"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IfNoneMatch"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: weekdays__contains
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          description: "The matches, under a row of headings."
          content:
            text/csv:
              schema:
                type: string
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
            Link:
              description: "The next page, if more follow."
              schema:
                type: string
            X-Total-Count:
              description: "The number of matches, with count=true."
              schema:
                type: integer
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
  "/v1/prayer-lists/{id}/subjects.csv":
    parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
    get:
      operationId: exportPrayerListsSubjects
      summary: "List subjects as CSV"
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Sort"
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/Suggest"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/GroupBy"
        - $ref: "#/components/parameters/Aggregate"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
        - $ref: "#/components/parameters/Count"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IfNoneMatch"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          description: "The matches, under a row of headings."
          content:
            text/csv:
              schema:
                type: string
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
            Link:
              description: "The next page, if more follow."
              schema:
                type: string
            X-Total-Count:
              description: "The number of matches, with count=true."
              schema:
                type: integer
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
  "/v1/prayer-lists/{id}/subjects/{id2}/prayers.csv":
    parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: id2
        in: path
        required: true
        schema:
          type: integer
    get:
      operationId: exportPrayerListsSubjectsPrayers
      summary: "List prayers as CSV"
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Sort"
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/Suggest"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/GroupBy"
        - $ref: "#/components/parameters/Aggregate"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
        - $ref: "#/components/parameters/Count"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IfNoneMatch"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: details
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          description: "The matches, under a row of headings."
          content:
            text/csv:
              schema:
                type: string
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
            Link:
              description: "The next page, if more follow."
              schema:
                type: string
            X-Total-Count:
              description: "The number of matches, with count=true."
              schema:
                type: integer
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
  "/v1/me/prayer-lists.csv":
    get:
      operationId: exportMyPrayerLists
      summary: "List prayer-lists as CSV"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Sort"
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/Suggest"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/GroupBy"
        - $ref: "#/components/parameters/Aggregate"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
        - $ref: "#/components/parameters/Count"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IfNoneMatch"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: weekdays__contains
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          description: "The matches, under a row of headings."
          content:
            text/csv:
              schema:
                type: string
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
            Link:
              description: "The next page, if more follow."
              schema:
                type: string
            X-Total-Count:
              description: "The number of matches, with count=true."
              schema:
                type: integer
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
  "/v1/me/prayer-lists/{id}/subjects.csv":
    parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
    get:
      operationId: exportMyPrayerListsSubjects
      summary: "List subjects as CSV"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Sort"
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/Suggest"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/GroupBy"
        - $ref: "#/components/parameters/Aggregate"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
        - $ref: "#/components/parameters/Count"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IfNoneMatch"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          description: "The matches, under a row of headings."
          content:
            text/csv:
              schema:
                type: string
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
            Link:
              description: "The next page, if more follow."
              schema:
                type: string
            X-Total-Count:
              description: "The number of matches, with count=true."
              schema:
                type: integer
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
  "/v1/me/prayer-lists/{id}/subjects/{id2}/prayers.csv":
    parameters:
      - name: id
        in: path
        required: true
        schema:
          type: integer
      - name: id2
        in: path
        required: true
        schema:
          type: integer
    get:
      operationId: exportMyPrayerListsSubjectsPrayers
      summary: "List prayers as CSV"
      security:
        - person: []
      parameters:
        - $ref: "#/components/parameters/Search"
        - $ref: "#/components/parameters/Or"
        - $ref: "#/components/parameters/Sort"
        - $ref: "#/components/parameters/Fields"
        - $ref: "#/components/parameters/Expand"
        - $ref: "#/components/parameters/Translate"
        - $ref: "#/components/parameters/Suggest"
        - $ref: "#/components/parameters/Near"
        - $ref: "#/components/parameters/Within"
        - $ref: "#/components/parameters/GroupBy"
        - $ref: "#/components/parameters/Aggregate"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/Offset"
        - $ref: "#/components/parameters/Count"
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/IfNoneMatch"
        - name: id
          in: query
          schema:
            type: number
        - name: name
          in: query
          schema:
            type: string
        - name: order
          in: query
          schema:
            type: number
        - name: details
          in: query
          schema:
            type: string
        - name: creationDate
          in: query
          schema:
            type: string
            format: date-time
      responses:
        "200":
          description: "The matches, under a row of headings."
          content:
            text/csv:
              schema:
                type: string
          headers:
            ETag:
              description: "For If-Match and If-None-Match."
              schema:
                type: string
            Link:
              description: "The next page, if more follow."
              schema:
                type: string
            X-Total-Count:
              description: "The number of matches, with count=true."
              schema:
                type: integer
        "304":
          $ref: "#/components/responses/NotModified"
        default:
          $ref: "#/components/responses/Problem"
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: "The write token, or for reading the read token."
    person:
      type: http
      scheme: bearer
      bearerFormat: JWT
  parameters:
    Search:
      name: q
      in: query
      description: "Text anywhere in the record, ignoring case and accents. To test one field, use FIELD=VALUE, or add __ne, __lt, __lte, __gt, __gte, __in, __null, __contains or __startswith to its name. A dotted name goes through objects, arrays and children, and __in also takes a JSON array."
      schema:
        type: string
    Or:
      name: or
      in: query
      description: "One filter each, as in name=Ann. At least one must hold."
      schema:
        type: array
        items:
          type: string
    Expand:
      name: expand
      in: query
      description: "References to follow, with commas between, up to three deep: state.country."
      schema:
        type: string
    Translate:
      name: translate
      in: query
      description: "A language tag, such as pt-BR, for translated fields and for sorting."
      schema:
        type: string
    Suggest:
      name: suggest
      in: query
      description: "What has been typed so far. Gives the best 10 matches, or limit."
      schema:
        type: string
    Near:
      name: near
      in: query
      description: "A latitude and a longitude, as in 51.5,-0.12. The nearest come first."
      schema:
        type: string
    Within:
      name: within
      in: query
      description: "How far from near, as in 500m, 25km or 10mi."
      schema:
        type: string
    GroupBy:
      name: group-by
      in: query
      description: "Fields, with commas between. Gives groups in place of records."
      schema:
        type: string
    Aggregate:
      name: aggregate
      in: query
      description: "Figures for each group, as in sum:price,max:age. Also avg and min."
      schema:
        type: string
    Sort:
      name: sort
      in: query
      description: "Fields, with commas between; a minus before one reverses it."
      schema:
        type: string
    Fields:
      name: fields
      in: query
      description: "The only keys wanted, with commas between."
      schema:
        type: string
    Limit:
      name: limit
      in: query
      description: "The size of a page."
      schema:
        type: integer
        minimum: 1
        maximum: 10000
    Offset:
      name: offset
      in: query
      description: "How many matches to skip."
      schema:
        type: integer
        minimum: 0
    Count:
      name: count
      in: query
      description: "Adds X-Total-Count."
      schema:
        type: boolean
    Cursor:
      name: cursor
      in: query
      description: "From the Link header of the page before."
      schema:
        type: string
    Since:
      name: since
      in: query
      description: "The next of the page before, or now. Without it, all records come."
      schema:
        type: string
    Wait:
      name: wait
      in: query
      description: "How many seconds to wait for a change."
      schema:
        type: integer
        minimum: 0
        maximum: 60
    After:
      name: after
      in: query
      description: "The Idempotency-Key of this device's last push, or empty. This push's is then kept for a year."
      schema:
        type: string
    DryRun:
      name: dry-run
      in: query
      description: "Only count the matches."
      schema:
        type: boolean
    OnConflict:
      name: on-conflict
      in: query
      description: "What becomes of a record whose id exists."
      schema:
        type: string
        enum: [merge, replace, skip]
    IfMatch:
      name: If-Match
      in: header
      description: "An ETag, or *. Needed to remove children."
      schema:
        type: string
    IfNoneMatch:
      name: If-None-Match
      in: header
      description: "The ETag of the copy at hand."
      schema:
        type: string
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: "Makes the write safe to repeat for 24 hours."
      schema:
        type: string
  responses:
    NotModified:
      description: "The copy at hand is current."
    Count:
      description: "How many records matched."
      content:
        application/json:
          schema:
            type: object
            required: [count]
            properties:
              count:
                type: integer
    Problem:
      description: "A refusal (RFC 9457)."
      content:
        "application/problem+json":
          schema:
            $ref: "#/components/schemas/Problem"
  schemas:
    Countries:
      type: object
      required: [id, name, continent]
      properties:
        id:
          type: string
          minLength: 2
          maxLength: 2
        name:
          type: string
          minLength: 1
          maxLength: 200
        continent:
          type: string
          enum: [Africa, Antarctica, Asia, Europe, "North America", Oceania, "South America"]
        translations:
          type: [object, "null"]
    CountriesInput:
      type: object
      required: [id, name, continent]
      properties:
        id:
          type: string
          minLength: 2
          maxLength: 2
        name:
          type: string
          minLength: 1
          maxLength: 200
        continent:
          type: string
          enum: [Africa, Antarctica, Asia, Europe, "North America", Oceania, "South America"]
        translations:
          type: [object, "null"]
      additionalProperties: false
    CountriesPatch:
      type: object
      properties:
        id:
          type: string
          minLength: 2
          maxLength: 2
        name:
          type: string
          minLength: 1
          maxLength: 200
        continent:
          type: string
          enum: [Africa, Antarctica, Asia, Europe, "North America", Oceania, "South America"]
        translations:
          type: [object, "null"]
      additionalProperties: false
    Users:
      type: object
      required: [id, name]
      properties:
        id:
          type: integer
        name:
          type: string
    PrayerLists:
      type: object
      required: [id, name, order, weekdays, creationDate, prayerSubjects]
      properties:
        id:
          type: integer
        name:
          type: string
          minLength: 1
          maxLength: 200
        order:
          type: integer
          minimum: -32768
          maximum: 32767
        weekdays:
          type: array
          uniqueItems: true
          items:
            type: integer
            minimum: 1
            maximum: 7
        creationDate:
          type: string
          format: date-time
        prayerSubjects:
          type: array
          items:
            $ref: "#/components/schemas/PrayerListsSubjects"
    PrayerListsInput:
      type: object
      required: [name]
      properties:
        id:
          type: integer
        name:
          type: string
          minLength: 1
          maxLength: 200
        order:
          type: integer
          minimum: -32768
          maximum: 32767
        weekdays:
          type: array
          uniqueItems: true
          items:
            type: integer
            minimum: 1
            maximum: 7
        creationDate:
          type: string
          format: date-time
        prayerSubjects:
          type: [array, "null"]
          items:
            $ref: "#/components/schemas/PrayerListsSubjectsInput"
      additionalProperties: false
    PrayerListsPatch:
      type: object
      properties:
        id:
          type: integer
        name:
          type: string
          minLength: 1
          maxLength: 200
        order:
          type: integer
          minimum: -32768
          maximum: 32767
        weekdays:
          type: array
          uniqueItems: true
          items:
            type: integer
            minimum: 1
            maximum: 7
        creationDate:
          type: string
          format: date-time
        prayerSubjects:
          type: [array, "null"]
          items:
            $ref: "#/components/schemas/PrayerListsSubjectsInput"
      additionalProperties: false
    PrayerListsSubjects:
      type: object
      required: [id, name, order, creationDate, prayer]
      properties:
        id:
          type: integer
        name:
          type: string
          minLength: 1
          maxLength: 200
        order:
          type: integer
          minimum: -32768
          maximum: 32767
        creationDate:
          type: string
          format: date-time
        prayer:
          type: array
          items:
            $ref: "#/components/schemas/PrayerListsSubjectsPrayers"
    PrayerListsSubjectsInput:
      type: [object, "null"]
      required: [name]
      properties:
        id:
          type: integer
        name:
          type: string
          minLength: 1
          maxLength: 200
        order:
          type: integer
          minimum: -32768
          maximum: 32767
        creationDate:
          type: string
          format: date-time
        prayer:
          type: [array, "null"]
          items:
            $ref: "#/components/schemas/PrayerListsSubjectsPrayersInput"
      additionalProperties: false
    PrayerListsSubjectsPatch:
      type: object
      properties:
        id:
          type: integer
        name:
          type: string
          minLength: 1
          maxLength: 200
        order:
          type: integer
          minimum: -32768
          maximum: 32767
        creationDate:
          type: string
          format: date-time
        prayer:
          type: [array, "null"]
          items:
            $ref: "#/components/schemas/PrayerListsSubjectsPrayersInput"
      additionalProperties: false
    PrayerListsSubjectsPrayers:
      type: object
      required: [id, name, order, creationDate]
      properties:
        id:
          type: integer
        name:
          type: string
          minLength: 1
          maxLength: 200
        order:
          type: integer
          minimum: -32768
          maximum: 32767
        details:
          type: [string, "null"]
          maxLength: 10000
        creationDate:
          type: string
          format: date-time
    PrayerListsSubjectsPrayersInput:
      type: [object, "null"]
      required: [name]
      properties:
        id:
          type: integer
        name:
          type: string
          minLength: 1
          maxLength: 200
        order:
          type: integer
          minimum: -32768
          maximum: 32767
        details:
          type: [string, "null"]
          maxLength: 10000
        creationDate:
          type: string
          format: date-time
      additionalProperties: false
    PrayerListsSubjectsPrayersPatch:
      type: object
      properties:
        id:
          type: integer
        name:
          type: string
          minLength: 1
          maxLength: 200
        order:
          type: integer
          minimum: -32768
          maximum: 32767
        details:
          type: [string, "null"]
          maxLength: 10000
        creationDate:
          type: string
          format: date-time
      additionalProperties: false
    Group:
      type: object
      required: [key, count]
      properties:
        key:
          type: object
        count:
          type: integer
        min:
          type: object
        max:
          type: object
        sum:
          type: object
          additionalProperties:
            type: number
        avg:
          type: object
          additionalProperties:
            type: [number, "null"]
    Push:
      type: object
      required: [changes]
      properties:
        changes:
          type: array
          maxItems: 1000
          items:
            type: object
            required: [id, base, record]
            properties:
              id:
                anyOf:
                  - type: string
                  - type: integer
              base:
                type: [object, "null"]
              record:
                type: [object, "null"]
    PushResults:
      type: object
      required: [results]
      properties:
        results:
          type: array
          items:
            type: object
            required: [id, record, conflicts]
            properties:
              id: {}
              record:
                type: [object, "null"]
              conflicts:
                type: array
                items:
                  type: object
                  required: [pointer, kept, lost]
                  properties:
                    pointer:
                      type: string
                    kept: {}
                    lost: {}
              problem:
                $ref: "#/components/schemas/Problem"
    Problem:
      type: object
      required: [title, status, code, detail]
      properties:
        title:
          type: string
        status:
          type: integer
        code:
          type: string
        detail:
          type: string
        errors:
          type: array
          items:
            type: object
            required: [pointer, detail]
            properties:
              pointer:
                type: string
              detail:
                type: string
