from django import forms
from django.contrib.auth.decorators import login_required
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST


class PayoutForm(forms.Form):
    holder = forms.CharField(max_length=120)
    iban = forms.RegexField(r"^[A-Z]{2}[0-9A-Z]{13,32}$")


@csrf_exempt
@login_required
@require_POST
def update_payout(request):
    form = PayoutForm(request.POST)
    if not form.is_valid():
        return render(request, "sellers/payout.html", {"form": form}, status=400)
    seller = request.user.seller
    seller.holder = form.cleaned_data["holder"]
    seller.iban = form.cleaned_data["iban"]
    seller.save(update_fields=["holder", "iban"])
    return redirect("sellers:overview")
