from ninja import NinjaAPI

api = NinjaAPI(title="Arena", version="1", urls_namespace="api")
